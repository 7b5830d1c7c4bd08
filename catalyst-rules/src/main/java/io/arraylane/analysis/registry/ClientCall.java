package io.arraylane.analysis.registry;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.TableCalls;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableValuedFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.Seq;

/**
 * How Java and Python reach a {@link TableFunction}: {@code arraylane_call(name, parameter, value,
 * parameter, value, ...)}. They send it as a plan, so no SQL text or SQL parameter is involved.
 * Unlike SQL, they may pass an expression of the tables' columns, and a list is a repeated
 * parameter.
 */
public final class ClientCall {
  private static final String NAME = "arraylane_call";

  /** The rest of a function's work. */
  private record Continuation(UnaryOperator<LogicalPlan> next) {}

  private ClientCall() {}

  public static void register(TableFunctionRegistry registry) {
    TableFunction.register(
        registry,
        NAME,
        "_FUNC_(...) - For the use of Arraylane's Java and Python APIs.",
        ClientCall::build);
  }

  /** The call, given each parameter's name as a literal, followed by its value. */
  public static LogicalPlan of(String function, List<Expression> namesAndValues) {
    return hideExpressions(
        call(Stream.concat(Stream.of(Trees.literal(function)), namesAndValues.stream()).toList()));
  }

  /**
   * Has Spark resolve the plan, and then goes on with the result. This needs no analyzer rule of
   * ours, so it also works in a session that was started without the extension.
   */
  public static LogicalPlan afterResolving(LogicalPlan plan, UnaryOperator<LogicalPlan> next) {
    return call(List.of(new Opaque(new Continuation(next)), TableCalls.table(plan)));
  }

  /** For each operator, before resolution: a Connect client cannot make an {@link Opaque}. */
  static LogicalPlan hideExpressions(LogicalPlan node) {
    if (!(node instanceof UnresolvedTableValuedFunction call)
        || !call.name().equals(Scala.seqOf(NAME))) {
      return node;
    }
    return Trees.mapExpressions(
        node,
        argument ->
            argument instanceof Literal
                    || argument instanceof Opaque
                    || argument instanceof FunctionTableSubqueryArgumentExpression
                ? argument
                : new Opaque(argument));
  }

  private static LogicalPlan call(List<Expression> arguments) {
    return TableCalls.unresolved(Scala.seqOf(NAME), Scala.seq(arguments));
  }

  private static LogicalPlan build(Seq<Expression> written) {
    List<Expression> arguments = Scala.list(written);
    if (arguments.size() == 2
        && arguments.get(0) instanceof Opaque first
        && first.value instanceof Continuation rest) {
      // Spark skips a plan that was resolved from the start. If it renewed a table's ids later, it
      // would not update the columns that the next step has put above an unresolved operator.
      LogicalPlan resolved = ((FunctionTableSubqueryArgumentExpression) arguments.get(1)).plan();
      return rest.next.apply(Singletons.withDistinctRelations(resolved));
    }
    String name = arguments.size() % 2 == 1 ? arguments.get(0).toString() : "";
    TableFunction function =
        TableFunction.in(TableFunctionRegistry.builtin(), name)
            .orElseThrow(
                () ->
                    Errors.atAnalysis(
                        NAME,
                        "the jar has no function '%s'; is it older than the Python package?"
                            .formatted(name)));
    List<Expression> named = new ArrayList<>();
    for (int at = 1; at < arguments.size(); at += 2) {
      named.add(new NamedArgumentExpression(arguments.get(at).toString(), arguments.get(at + 1)));
    }
    return function.builder().apply(new TableArguments(function, named, true));
  }
}
