package io.arraylane.function.join;

import io.arraylane.function.metric.Metric;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BRound;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Exp;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.Log;
import org.apache.spark.sql.catalyst.expressions.Log10;
import org.apache.spark.sql.catalyst.expressions.Log1p;
import org.apache.spark.sql.catalyst.expressions.Log2;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Pow;
import org.apache.spark.sql.catalyst.expressions.Round;
import org.apache.spark.sql.catalyst.expressions.Sqrt;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;
import scala.Tuple2;

/**
 * An interval that holds every value of a numeric expression, NULL and NaN aside. It tells whether
 * a weight, or the base of a power, can be negative.
 */
record ValueRange(double low, double high) {
  private static final double INFINITY = Double.POSITIVE_INFINITY;
  private static final ValueRange ANY = new ValueRange(-INFINITY, INFINITY);
  private static final ValueRange NOT_NEGATIVE = new ValueRange(0, INFINITY);

  ValueRange {
    low = Double.isNaN(low) ? -INFINITY : low;
    high = Double.isNaN(high) ? INFINITY : high;
  }

  static ValueRange of(Expression node) {
    OptionalDouble constant = ScoreExpressions.constant(node);
    if (constant.isPresent()) {
      return new ValueRange(constant.getAsDouble(), constant.getAsDouble());
    }
    ValueRange range = node.dataType() instanceof NumericType ? ofCall(node) : ANY;
    // Rounding keeps order, so the ends round as the values do.
    return node.dataType() instanceof FloatType ? range.rising(x -> (float) x) : range;
  }

  private static ValueRange ofCall(Expression node) {
    List<Expression> arguments = Trees.children(node);
    if (PairScore.isScore(node)) {
      return ofScore(node);
    } else if (node instanceof Abs abs) {
      ValueRange input = of(abs.child());
      return new ValueRange(Math.max(0, input.low), Math.max(-input.low, input.high));
    } else if (node instanceof Greatest || node instanceof Least) {
      // These skip NULL, so only a constant is sure to take part.
      ValueRange range = unionOf(arguments);
      for (Expression each : arguments) {
        double limit = ScoreExpressions.constant(each).orElse(Double.NaN);
        if (!Double.isNaN(limit)) {
          range =
              range.rising(x -> node instanceof Least ? Math.min(x, limit) : Math.max(x, limit));
        }
      }
      return range;
    } else if (node instanceof Coalesce) {
      return unionOf(arguments);
    } else if (node instanceof If) {
      return unionOf(arguments.subList(1, 3));
    } else if (node instanceof CaseWhen choice) {
      return unionOf(
          Stream.concat(
                  Scala.list(choice.branches()).stream().map(Tuple2::_2),
                  Scala.optional(choice.elseValue()).stream())
              .toList());
    }
    boolean widens =
        node instanceof Cast cast && Cast.canUpCast(cast.child().dataType(), cast.dataType());
    return ScoreExpressions.isFloating(node) || widens || node instanceof BinaryArithmetic
        ? ofArithmetic(node, arguments)
        : ANY;
  }

  private static ValueRange ofScore(Expression call) {
    Metric metric = PairScore.metricOf(call).orElseThrow();
    if (PairScore.isSparks(call)) {
      // Spark does not clamp its cosine.
      return metric.lowest() == 0 ? NOT_NEGATIVE : ANY;
    }
    return new ValueRange(metric.lowest(), metric.highest());
  }

  private static ValueRange ofArithmetic(Expression node, List<Expression> arguments) {
    if (arguments.isEmpty()) {
      return ANY;
    }
    ValueRange first = of(arguments.get(0));
    if (node instanceof Cast) {
      return first;
    } else if (node instanceof UnaryMinus) {
      return new ValueRange(-first.high, -first.low);
    } else if (node instanceof Exp) {
      return first.rising(StrictMath::exp);
    } else if (node instanceof Sqrt) {
      return first.rising(x -> Math.sqrt(Math.max(0, x)));
    } else if (node instanceof Log1p) {
      return first.rising(StrictMath::log1p);
    } else if (node instanceof Log || node instanceof Log2 || node instanceof Log10) {
      return first.low >= 1 ? NOT_NEGATIVE : ANY;
    } else if (node instanceof Pow) {
      return first.low >= 0 ? NOT_NEGATIVE : ANY;
    } else if (node instanceof Round || node instanceof BRound) {
      return first.low >= 0 ? NOT_NEGATIVE : ANY;
    } else if (!(node instanceof BinaryArithmetic)) {
      return ANY;
    }
    ValueRange second = of(arguments.get(1));
    if (node instanceof Add) {
      return new ValueRange(first.low + second.low, first.high + second.high);
    } else if (node instanceof Subtract) {
      return new ValueRange(first.low - second.high, first.high - second.low);
    } else if (node instanceof Multiply) {
      return first.corners(second, (a, b) -> a == 0 || b == 0 ? 0 : a * b);
    } else if (node instanceof Divide && second.low > 0) {
      return first.corners(second, (a, b) -> Double.isInfinite(b) ? 0 : a / b);
    }
    return node instanceof Divide && first.low >= 0 && second.low >= 0 ? NOT_NEGATIVE : ANY;
  }

  private static ValueRange unionOf(List<Expression> choices) {
    return choices.stream()
        .map(ValueRange::of)
        .reduce((a, b) -> new ValueRange(Math.min(a.low, b.low), Math.max(a.high, b.high)))
        .orElse(ANY);
  }

  private ValueRange rising(DoubleUnaryOperator function) {
    return new ValueRange(function.applyAsDouble(low), function.applyAsDouble(high));
  }

  private ValueRange corners(ValueRange other, DoubleBinaryOperator function) {
    DoubleSummaryStatistics ends =
        DoubleStream.of(low, high)
            .flatMap(
                a -> DoubleStream.of(other.low, other.high).map(b -> function.applyAsDouble(a, b)))
            .summaryStatistics();
    return new ValueRange(ends.getMin(), ends.getMax());
  }
}
