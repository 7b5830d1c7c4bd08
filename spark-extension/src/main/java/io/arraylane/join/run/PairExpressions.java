package io.arraylane.join.run;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.RowInput;
import io.arraylane.plan.ScoreOfPair;
import io.arraylane.search.PairCondition;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.SpecificInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;
import scala.collection.immutable.Seq;

/**
 * The join's own expressions, bound to a row of the left payload, the right payload, the score and
 * the rank.
 *
 * @param beforeScore the conditions before the first that needs the score, which they may guard
 * @param value what pairs are ranked by
 */
public record PairExpressions(
    JoinSide left,
    JoinSide right,
    Expression beforeScore,
    Expression afterScore,
    Expression value,
    List<Expression> output,
    DataType scoreType)
    implements Serializable {

  /** {@code columns} are the left payload's, the right payload's, the score and the rank. */
  public static PairExpressions of(
      JoinSide left,
      JoinSide right,
      List<Attribute> columns,
      List<Expression> conditions,
      Expression value,
      List<Attribute> output) {
    Attribute score = columns.get(columns.size() - 2);
    Seq<Attribute> joined =
        Scala.seq(columns.stream().map(column -> column.withNullability(true)).toList());
    UnaryOperator<Expression> bind =
        each ->
            Trees.bind(Trees.up(each, node -> node instanceof ScoreOfPair ? score : node), joined);
    Function<List<Expression>, Expression> all =
        some -> bind.apply(some.stream().reduce(And::new).orElse(Literal.TrueLiteral()));
    int guards =
        (int)
            conditions.stream().takeWhile(test -> !Trees.contains(test, ScoreOfPair.class)).count();
    return new PairExpressions(
        left,
        right,
        all.apply(conditions.subList(0, guards)),
        all.apply(conditions.subList(guards, conditions.size())),
        bind.apply(value),
        output.stream().map(bind).toList(),
        score.dataType());
  }

  /** The same pairs, with no output. */
  PairExpressions withoutOutput() {
    return new PairExpressions(left, right, beforeScore, afterScore, value, List.of(), scoreType);
  }

  /** Ranks by the bare score, under only the conditions that do not need it. */
  PairExpressions byBareScore() {
    Expression score = new BoundReference(scoreColumn(), scoreType, true);
    return new PairExpressions(
        left, right, beforeScore, Literal.TrueLiteral(), score, List.of(), scoreType);
  }

  private int scoreColumn() {
    return left.payload().size() + right.payload().size();
  }

  boolean ranksByScore() {
    return value instanceof BoundReference column && column.ordinal() == scoreColumn();
  }

  boolean showsRight() {
    return !columnsOf(output, false).isEmpty();
  }

  /** For one thread: drops from a left payload what only the search needed, such as a history. */
  UnsafeProjection toShownLeft() {
    return left.payloadWithOnly(columnsOf(output, true));
  }

  /** The columns of one side's payload that the search itself reads. */
  public Set<Integer> searchedColumns(boolean ofLeft) {
    return columnsOf(List.of(beforeScore, afterScore, value), ofLeft);
  }

  private Set<Integer> columnsOf(List<Expression> expressions, boolean ofLeft) {
    int first = ofLeft ? 0 : left.payload().size();
    int count = (ofLeft ? left : right).payload().size();
    return IntStream.range(0, count)
        .filter(
            column ->
                expressions.stream()
                    .anyMatch(
                        each ->
                            Trees.any(
                                each,
                                node ->
                                    node instanceof BoundReference bound
                                        && bound.ordinal() == first + column)))
        .boxed()
        .collect(Collectors.toSet());
  }

  public boolean hasFilter() {
    return !beforeScore.equals(Literal.TrueLiteral());
  }

  /**
   * For one thread: the conditions before the score, on two payloads. Nothing if there are none.
   */
  public Optional<BiPredicate<UnsafeRow, UnsafeRow>> filter() {
    BasePredicate before = predicate(beforeScore);
    JoinedRow sides = new JoinedRow();
    return before == null
        ? Optional.empty()
        : Optional.of((one, other) -> before.eval(sides.apply(one, other)));
  }

  /** For one thread. */
  PairCondition<Payload> condition() {
    PairRow pair = new PairRow(scoreType);
    BiPredicate<UnsafeRow, UnsafeRow> before = filter().orElse(null);
    BasePredicate after = predicate(afterScore);
    UnsafeProjection toValue =
        ranksByScore() ? null : RowInput.projection(List.of(Casts.of(value, DataTypes.DoubleType)));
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
        return before == null || before.test(one.columns, other.columns);
      }

      @Override
      public boolean accepts(Payload one, Payload other, Double score) {
        return after == null || after.eval(pair.of(one.columns, other.columns, score, 0));
      }

      @Override
      public Double value(Payload one, Payload other, Double score) {
        if (toValue == null) {
          return score;
        }
        UnsafeRow computed = toValue.apply(pair.of(one.columns, other.columns, score, 0));
        return computed.isNullAt(0) ? null : computed.getDouble(0);
      }
    };
  }

  /** Null for no condition. */
  private static BasePredicate predicate(Expression bound) {
    if (bound.equals(Literal.TrueLiteral())) {
      return null;
    }
    BasePredicate predicate = Predicate.create(bound);
    predicate.initialize(TaskContext.getPartitionId());
    return predicate;
  }

  /** For one thread. A pair without a right payload gets NULLs. */
  public Function<Pair, InternalRow> toOutput() {
    PairRow row = new PairRow(scoreType);
    UnsafeProjection projection = RowInput.projection(output);
    InternalRow nulls = new GenericInternalRow(right.payload().size());
    return pair ->
        projection.apply(
            row.of(
                pair.left(),
                pair.right() == null ? nulls : pair.right(),
                pair.score(),
                pair.rank()));
  }

  /** The row that the expressions are bound to. It is used again for each pair. */
  private static final class PairRow {
    private final JoinedRow sides = new JoinedRow();
    private final InternalRow scoreAndRank;
    private final JoinedRow all;
    private final boolean isFloat;

    PairRow(DataType scoreType) {
      scoreAndRank = new SpecificInternalRow(Scala.seqOf(scoreType, DataTypes.IntegerType));
      all = new JoinedRow(sides, scoreAndRank);
      isFloat = scoreType instanceof FloatType;
    }

    InternalRow of(InternalRow left, InternalRow right, Double score, int rank) {
      sides.apply(left, right);
      if (score == null) {
        scoreAndRank.setNullAt(0);
      } else if (isFloat) {
        scoreAndRank.setFloat(0, score.floatValue());
      } else {
        scoreAndRank.setDouble(0, score);
      }
      if (rank == 0) {
        scoreAndRank.setNullAt(1);
      } else {
        scoreAndRank.setInt(1, rank);
      }
      return all;
    }
  }
}
