package io.arraylane.optimizer;

import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.search.Ranking;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.NumericType;

/** A condition that holds only if {@code value} is at least, or else at most, {@code limit}. */
record Threshold(Expression value, Expression limit, boolean isLower) {
  /** Every way to read the conditions as thresholds on a number that has a score in it. */
  static List<Threshold> in(List<Expression> conditions) {
    return conditions.stream()
        .flatMap(Threshold::readings)
        .filter(
            each ->
                each.value.dataType() instanceof NumericType && Expressions.hasScore(each.value))
        .toList();
  }

  /** The strictest constant threshold on the value that cuts off the ranking's worse end. */
  static OptionalDouble boundOn(Expression value, Ranking ranking, List<Expression> conditions) {
    DoubleStream limits =
        in(conditions).stream()
            .filter(each -> each.isLower == ranking.largestFirst())
            .filter(each -> ScoreExpressions.isSame(unwidened(each.value), unwidened(value)))
            .flatMapToDouble(each -> ScoreExpressions.constant(each.limit).stream())
            .filter(limit -> !Double.isNaN(limit));
    return ranking.largestFirst() ? limits.max() : limits.min();
  }

  private static Stream<Threshold> readings(Expression condition) {
    if (!(condition instanceof BinaryComparison test) || condition instanceof EqualNullSafe) {
      return Stream.empty();
    }
    boolean above = test instanceof GreaterThan || test instanceof GreaterThanOrEqual;
    return (test instanceof EqualTo ? Stream.of(true, false) : Stream.of(above))
        .flatMap(
            isLower ->
                Stream.of(
                    new Threshold(test.left(), test.right(), isLower),
                    new Threshold(test.right(), test.left(), !isLower)));
  }

  private static Expression unwidened(Expression value) {
    return value instanceof Cast cast && cast.dataType() instanceof DoubleType
        ? cast.child()
        : value;
  }
}
