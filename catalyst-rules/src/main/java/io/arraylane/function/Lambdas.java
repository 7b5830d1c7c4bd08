package io.arraylane.function;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/** Builds and compares lambdas. Spark may copy a variable, so only its id identifies it. */
public final class Lambdas {
  private Lambdas() {}

  public static List<NamedLambdaVariable> variables(LambdaFunction lambda) {
    return Scala.list(lambda.arguments()).stream().map(NamedLambdaVariable.class::cast).toList();
  }

  /** A lambda of one element of {@code list}. */
  public static LambdaFunction over(ArrayType list, UnaryOperator<Expression> body) {
    NamedLambdaVariable element =
        new NamedLambdaVariable(
            "element",
            list.elementType(),
            list.containsNull(),
            NamedExpression.newExprId(),
            new AtomicReference<>());
    return new LambdaFunction(body.apply(element), Scala.seqOf(element), false);
  }

  /**
   * The lambda with its first so many variables of another type, for the analyzer to coerce anew.
   */
  public static LambdaFunction retyped(LambdaFunction lambda, int count, DataType type) {
    Set<ExprId> changed =
        variables(lambda).stream()
            .limit(count)
            .map(NamedLambdaVariable::exprId)
            .collect(Collectors.toSet());
    Predicate<Expression> isChanged =
        node -> node instanceof NamedLambdaVariable each && changed.contains(each.exprId());
    return (LambdaFunction)
        Trees.up(
            lambda,
            node -> {
              if (node instanceof NamedLambdaVariable each && isChanged.test(each)) {
                return new NamedLambdaVariable(
                    each.name(), type, true, each.exprId(), each.value());
              }
              // It suited the narrower type, and might now lose digits.
              return node instanceof Cast cast
                      && !Casts.isExplicit(cast)
                      && Trees.any(cast, isChanged)
                  ? cast.child()
                  : node;
            });
  }

  /** Equal for expressions that differ only in the names of their lambdas' variables. */
  public static Expression anonymous(Expression expression) {
    return rename(expression, Map.of());
  }

  /**
   * Like {@code canonicalized}. Spark 4.0 to 4.2 number each lambda's variables from zero, so that
   * in nested lambdas two different ones can get the same number.
   */
  public static Expression canonical(Expression expression) {
    return canonicalBelowLambdas(anonymous(expression));
  }

  private static Expression canonicalBelowLambdas(Expression node) {
    return Trees.contains(node, LambdaFunction.class)
        ? Trees.mapChildren(node, Lambdas::canonicalBelowLambdas)
        : node.canonicalized();
  }

  private static Expression rename(Expression node, Map<ExprId, Expression> renamed) {
    if (node instanceof NamedLambdaVariable variable) {
      return renamed.getOrDefault(variable.exprId(), node);
    }
    Map<ExprId, Expression> inScope =
        node instanceof LambdaFunction ? new HashMap<>(renamed) : renamed;
    if (node instanceof LambdaFunction lambda && lambda.resolved()) {
      for (NamedLambdaVariable variable : variables(lambda)) {
        // Negative, so that it never meets a variable of an enclosing lambda that Spark numbered.
        ExprId id = ExprId.apply(-1L - inScope.size());
        inScope.put(
            variable.exprId(),
            new NamedLambdaVariable("none", variable.dataType(), variable.nullable(), id, null));
      }
    }
    return Trees.mapChildren(node, child -> rename(child, inScope));
  }
}
