package io.arraylane.join;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.RowInput;
import io.arraylane.plan.ScoreOfPair;
import io.arraylane.search.PairCondition;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;
import scala.collection.immutable.Seq;

/**
 * The join's own expressions, bound to the left payload, the right payload and then the score.
 *
 * @param beforeScore the conditions before the first that needs the score; they may guard it
 * @param showsRight whether the output has a column of the right side
 */
record PairLayout(
    JoinSide left,
    JoinSide right,
    Expression beforeScore,
    Expression afterScore,
    Expression value,
    List<Expression> output,
    boolean showsRight,
    DataType scoreType)
    implements Serializable {
  /** One side, and the columns that its payload holds. */
  record Half(JoinSide side, List<Attribute> carried) {}

  static PairLayout of(
      Half left,
      Half right,
      Attribute score,
      List<Expression> conditions,
      Expression value,
      List<Attribute> output) {
    Seq<Attribute> joined =
        Scala.seq(
            Stream.of(left.carried(), right.carried(), List.of(score))
                .flatMap(List::stream)
                .map(column -> column.withNullability(true))
                .toList());
    UnaryOperator<Expression> bind =
        each ->
            Trees.bind(Trees.up(each, node -> node instanceof ScoreOfPair ? score : node), joined);
    Function<List<Expression>, Expression> all =
        some -> bind.apply(some.stream().reduce(And::new).orElse(Literal.TrueLiteral()));
    int guards =
        (int)
            conditions.stream().takeWhile(test -> !Trees.contains(test, ScoreOfPair.class)).count();
    AttributeSet rightColumns = AttributeSet.apply(Scala.<Expression>seq(right.carried()));
    return new PairLayout(
        left.side(),
        right.side(),
        all.apply(conditions.subList(0, guards)),
        all.apply(conditions.subList(guards, conditions.size())),
        bind.apply(value),
        output.stream().map(bind).toList(),
        output.stream().anyMatch(rightColumns::contains),
        score.dataType());
  }

  PairLayout with(JoinSide otherLeft, JoinSide otherRight, boolean withRight) {
    return new PairLayout(
        otherLeft, otherRight, beforeScore, afterScore, value, output, withRight, scoreType);
  }

  /** For one thread. */
  PairCondition<Payload> referee() {
    Joiner joiner = new Joiner(this);
    BasePredicate before = predicate(beforeScore);
    BasePredicate after = predicate(afterScore);
    boolean isScore =
        value instanceof BoundReference column
            && column.ordinal() == left.payload().size() + right.payload().size();
    UnsafeProjection toValue =
        isScore ? null : RowInput.projection(List.of(Casts.of(value, DataTypes.DoubleType)));
    return new PairCondition<>() {
      @Override
      public boolean admitsAll() {
        return before == null;
      }

      @Override
      public boolean acceptsAll() {
        return after == null;
      }

      @Override
      public boolean admits(Payload one, Payload other) {
        return before == null || before.eval(joiner.sides(one.row, other.row));
      }

      @Override
      public boolean accepts(Payload one, Payload other, Double score) {
        return after == null || after.eval(joiner.all(one.row, other.row, score));
      }

      @Override
      public Double value(Payload one, Payload other, Double score) {
        if (toValue == null) {
          return score;
        }
        UnsafeRow computed = toValue.apply(joiner.all(one.row, other.row, score));
        return computed.isNullAt(0) ? null : computed.getDouble(0);
      }
    };
  }

  /** Null for no condition. */
  private static BasePredicate predicate(Expression bound) {
    if (bound.equals(Literal.TrueLiteral())) {
      return null;
    }
    BasePredicate predicate = org.apache.spark.sql.catalyst.expressions.Predicate.create(bound);
    predicate.initialize(TaskContext.getPartitionId());
    return predicate;
  }

  /** For one thread. A pair without a right payload gets NULLs. */
  Function<Pair, InternalRow> toOutput() {
    Joiner joiner = new Joiner(this);
    UnsafeProjection projection = RowInput.projection(output);
    InternalRow nulls = new GenericInternalRow(right.payload().size());
    return pair ->
        projection.apply(
            joiner.all(pair.left(), pair.right() == null ? nulls : pair.right(), pair.score()));
  }

  private static final class Joiner {
    private final JoinedRow sides = new JoinedRow();
    private final InternalRow score;
    private final JoinedRow all;
    private final boolean isFloat;

    Joiner(PairLayout layout) {
      score = new SpecificInternalRow(Scala.seqOf(layout.scoreType()));
      all = new JoinedRow(sides, score);
      isFloat = layout.scoreType() instanceof FloatType;
    }

    InternalRow sides(InternalRow left, InternalRow right) {
      return sides.apply(left, right);
    }

    InternalRow all(InternalRow left, InternalRow right, Double value) {
      sides.apply(left, right);
      if (value == null) {
        score.setNullAt(0);
      } else if (isFloat) {
        score.setFloat(0, value.floatValue());
      } else {
        score.setDouble(0, value);
      }
      return all;
    }
  }
}
