package io.arraylane.shim;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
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
  private static final Optional<Method> RESOLVE_BY_IDENTIFIER =
      Arrays.stream(SessionCatalog.class.getMethods())
          .filter(method -> method.getName().equals("resolveScalarFunctionByIdentifier"))
          .findFirst();

  private Registries() {}

  /** The key of a built-in function. */
  public static FunctionIdentifier builtIn(String name) {
    return RESOLVE_BY_IDENTIFIER.isPresent()
        ? inSystem("builtin", name)
        : new FunctionIdentifier(name);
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
    if (RESOLVE_BY_IDENTIFIER.isEmpty()) {
      return Optional.empty();
    }
    try {
      SessionCatalog catalog = session.sessionState().catalog();
      Object call =
          RESOLVE_BY_IDENTIFIER.get().invoke(catalog, inSystem("session", name), arguments);
      return Scala.optional((Option<Expression>) call);
    } catch (InvocationTargetException e) {
      throw Errors.rethrow(e.getCause());
    } catch (IllegalAccessException e) {
      throw new LinkageError("Arraylane does not know this Spark's SessionCatalog", e);
    }
  }

  private static FunctionIdentifier inSystem(String namespace, String name) {
    return new FunctionIdentifier(name, Option.apply(namespace), Option.apply("system"));
  }
}
