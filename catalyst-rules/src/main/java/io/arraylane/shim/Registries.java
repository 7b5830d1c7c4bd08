package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/** A session's function registry, whose keys have one part before Spark 4.2 and three since. */
public final class Registries {
  // Since 4.2 a session's own functions have their own namespace, searched after the built-ins.
  private static final String RESOLVE = "resolveScalarFunctionByIdentifier";
  private static final boolean HAS_NAMESPACES = Members.has(SessionCatalog.class, RESOLVE);

  private Registries() {}

  /** The key of a built-in function. */
  public static FunctionIdentifier builtIn(String name) {
    return inSystem("builtin", name);
  }

  /** The key of a temporary function. Before Spark 4.2 it is the same as {@link #builtIn}. */
  public static FunctionIdentifier temporary(String name) {
    return inSystem("session", name);
  }

  /** Registers a function, without the warning that Spark logs for replacing one. */
  public static void put(
      FunctionRegistry registry,
      FunctionIdentifier key,
      ExpressionInfo info,
      Function1<Seq<Expression>, Expression> builder) {
    synchronized (registry) {
      registry.dropFunction(key);
      registry.registerFunction(key, info, builder);
    }
  }

  /** A call of the user's function of this name, where it did not replace the built-in one. */
  @SuppressWarnings("unchecked")
  public static Optional<Expression> callUsersOwn(
      SparkSession session, String name, Seq<Expression> arguments) {
    if (!HAS_NAMESPACES) {
      return Optional.empty();
    }
    SessionCatalog catalog = session.sessionState().catalog();
    return Scala.optional(
        (Option<Expression>) Members.call(catalog, RESOLVE, temporary(name), arguments));
  }

  private static FunctionIdentifier inSystem(String namespace, String name) {
    return HAS_NAMESPACES
        ? new FunctionIdentifier(name, Option.apply(namespace), Option.apply("system"))
        : new FunctionIdentifier(name);
  }
}
