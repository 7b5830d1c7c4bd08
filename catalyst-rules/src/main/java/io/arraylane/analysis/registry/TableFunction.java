package io.arraylane.analysis.registry;

import io.arraylane.interop.Scala;
import io.arraylane.interop.TableCalls;
import io.arraylane.interop.Trees;
import io.arraylane.shim.Registries;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Function1;
import scala.collection.immutable.Seq;

/**
 * One of our table functions, such as {@code kmeans(TABLE(t), 'v', 100)}. Java and Python call the
 * same one, through {@link ClientCall}.
 *
 * @param parameters their names, in the order in which SQL takes them by position
 * @param required how many of the first parameters have no default
 * @param builder makes the result's plan. It may leave parts of that for Spark to resolve
 */
public record TableFunction(
    String name,
    List<String> parameters,
    int required,
    String description,
    Function<TableArguments, LogicalPlan> builder)
    implements Function1<Seq<Expression>, LogicalPlan> {

  /** Leaves alone a function of the user's. */
  public void register(TableFunctionRegistry registry) {
    register(
        registry,
        name,
        "_FUNC_(%s[, %s]) - %s"
            .formatted(
                String.join(", ", parameters.subList(0, required)),
                String.join(", ", parameters.subList(required, parameters.size())),
                description),
        this);
  }

  static void register(
      TableFunctionRegistry registry,
      String name,
      String usage,
      Function1<Seq<Expression>, LogicalPlan> builder) {
    FunctionIdentifier key = Registries.builtIn(name);
    if (!registry.functionExists(key)) {
      String owner = TableFunction.class.getName();
      registry.registerFunction(
          key,
          new ExpressionInfo(
              owner, null, name, usage, "", "", "", "table_funcs", "", "", "built-in"),
          builder);
    }
  }

  /** Our function of this name, if that is what the registry holds. */
  static Optional<TableFunction> in(TableFunctionRegistry registry, String name) {
    return Scala.optional(registry.lookupFunctionBuilder(Registries.builtIn(name)))
        .filter(TableFunction.class::isInstance)
        .map(TableFunction.class::cast);
  }

  /** A call from SQL. */
  @Override
  public LogicalPlan apply(Seq<Expression> written) {
    return usersOwn(written)
        .orElseGet(() -> builder.apply(new TableArguments(this, Scala.list(written), false)));
  }

  /** A name such as {@code search} may be the user's too, and then the user's function wins. */
  private Optional<LogicalPlan> usersOwn(Seq<Expression> written) {
    SparkSession session = SparkSession.active();
    Optional<LogicalPlan> temporary =
        Scala.optional(
                session
                    .sessionState()
                    .tableFunctionRegistry()
                    .lookupFunctionBuilder(Registries.temporary(name)))
            .filter(found -> !(found instanceof TableFunction))
            .map(found -> found.apply(written));
    // A persistent function cannot take a table.
    if (temporary.isPresent()
        || written.exists(
            each -> Trees.contains(each, FunctionTableSubqueryArgumentExpression.class))) {
      return temporary;
    }
    return PreferPersistentFunctions.fullName(name, session)
        .map(full -> TableCalls.unresolved(full, written));
  }
}
