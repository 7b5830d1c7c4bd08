package io.arraylane.analysis.registry;

import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.catalogue.FunctionCatalogue;
import io.arraylane.interop.Scala;
import io.arraylane.shim.Registries;
import io.arraylane.type.Relabel;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import scala.Function1;
import scala.collection.immutable.Seq;

/**
 * Builds calls of one of our functions.
 *
 * @param session null in Spark's registry of built-ins, which belongs to no session
 * @param claimsSizes false where our rules do not run, as Spark would carry N to where it is false
 */
record CatalogueFunction(FunctionDefinition definition, SparkSession session, boolean claimsSizes)
    implements Function1<Seq<Expression>, Expression> {

  /**
   * Spark allows only the functions of its JVM-wide registry in persistent views, persistent SQL
   * functions and column defaults, so ours must be there too.
   */
  static void registerAsBuiltIn() {
    FunctionRegistry builtIns = FunctionRegistry.builtin();
    for (FunctionDefinition definition : FunctionCatalogue.all()) {
      register(builtIns, new CatalogueFunction(definition, null, false));
    }
  }

  static void register(SparkSession session, boolean claimsSizes) {
    FunctionRegistry registry = session.sessionState().functionRegistry();
    for (FunctionDefinition definition : FunctionCatalogue.all()) {
      register(registry, new CatalogueFunction(definition, session, claimsSizes));
    }
  }

  /** Whether the name is one of ours that no temporary function has taken. */
  static boolean answersTo(String name, FunctionRegistry registry) {
    return isAt(Registries.builtIn(name), registry)
        && registry
            .lookupFunctionBuilder(Registries.temporary(name))
            .forall(CatalogueFunction.class::isInstance);
  }

  static boolean isAt(FunctionIdentifier key, FunctionRegistry registry) {
    return registry.lookupFunctionBuilder(key).exists(CatalogueFunction.class::isInstance);
  }

  /** Leaves alone a function of the user's, and one of ours that knows more. */
  private static void register(FunctionRegistry registry, CatalogueFunction function) {
    FunctionIdentifier key = Registries.builtIn(function.definition.name());
    Object present = Scala.optional(registry.lookupFunctionBuilder(key)).orElse(null);
    if (present == null
        || (present instanceof CatalogueFunction ours
            && (function.claimsSizes || !ours.claimsSizes))) {
      Registries.put(registry, key, function.definition.info(), function);
    }
  }

  @Override
  public Expression apply(Seq<Expression> arguments) {
    return Optional.ofNullable(session)
        .flatMap(owner -> callUsersOwn(arguments))
        .orElseGet(() -> build(Scala.list(arguments)));
  }

  /** Where our rules run, they have looked for a persistent function already. */
  private Optional<Expression> callUsersOwn(Seq<Expression> arguments) {
    Optional<Expression> temporary = Registries.callUsersOwn(session, definition.name(), arguments);
    return temporary.isPresent() || claimsSizes
        ? temporary
        : PreferPersistentFunctions.call(definition.name(), arguments, session);
  }

  private Expression build(List<Expression> arguments) {
    Expression call = definition.build(arguments);
    if (claimsSizes || call instanceof HigherOrderFunction || call instanceof Predicate) {
      return call;
    }
    // The elements of array_value may still await their common type.
    return call.resolved()
        ? Relabel.erase(call)
        : new Relabel(call, new ArrayType(DataTypes.NullType, true));
  }
}
