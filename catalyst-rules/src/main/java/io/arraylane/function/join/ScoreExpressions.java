package io.arraylane.function.join;

import io.arraylane.function.Lambdas;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionId;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionRef;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.With;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;

/** Reads and builds the arithmetic around a score. */
public final class ScoreExpressions {
  private ScoreExpressions() {}

  /**
   * Whether two expressions give the same bits. Spark's {@code semanticEquals} will not do: it
   * takes {@code a + b + c} and {@code a + c + b} for the same, though they round differently.
   */
  public static boolean isSame(Expression one, Expression other) {
    UnaryOperator<Expression> bare =
        node -> node instanceof Attribute ? node.canonicalized() : node;
    return one.getClass() == other.getClass()
        && Trees.up(Lambdas.anonymous(one), bare).equals(Trees.up(Lambdas.anonymous(other), bare));
  }

  /** The expression with {@code replacement} wherever it has {@code call}. */
  public static Expression replacing(
      Expression expression, Expression call, Expression replacement) {
    return Trees.down(expression, node -> isSame(node, call) ? replacement : node);
  }

  public static boolean isFloating(Expression expression) {
    return expression.dataType() instanceof FloatType
        || expression.dataType() instanceof DoubleType;
  }

  public static Expression asDouble(Expression number) {
    return number.dataType() instanceof DoubleType
        ? number
        : Casts.of(number, DataTypes.DoubleType);
  }

  public static Literal literal(double value) {
    return new Literal(value, DataTypes.DoubleType);
  }

  /** The value of a constant number that is not NULL. */
  public static OptionalDouble constant(Expression expression) {
    // The current time looks constant, but the optimizer fixes it later, at another value.
    if (!expression.foldable()
        || !(expression.dataType() instanceof NumericType)
        || expression.containsPattern(TreePattern.CURRENT_LIKE())) {
      return OptionalDouble.empty();
    }
    return new TryEval(asDouble(expression)).eval(null) instanceof Double value
        ? OptionalDouble.of(value)
        : OptionalDouble.empty();
  }

  /**
   * The expression with shorthands, such as BETWEEN, written out. Spark does so too, but only after
   * our join is built, and it would then try to compute the shared score in one side of the join.
   */
  public static Expression expanded(Expression expression) {
    if (expression instanceof RuntimeReplaceable replaceable) {
      return expanded(replaceable.replacement());
    } else if (expression instanceof Coalesce && expression.children().size() == 1) {
      return expanded(expression.children().head());
    }
    Expression node = Trees.mapChildren(expression, ScoreExpressions::expanded);
    if (!(node instanceof With with) || !node.deterministic()) {
      return node;
    }
    Map<CommonExpressionId, Expression> shared = new HashMap<>();
    Scala.list(with.defs()).forEach(each -> shared.put(each.id(), each.child()));
    return Trees.up(
        with.child(),
        each ->
            each instanceof CommonExpressionRef use ? shared.getOrDefault(use.id(), each) : each);
  }
}
