package io.arraylane.plan;

import io.arraylane.function.join.PairScore;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.LogicalNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.search.Ranking;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Pairs of a left and a right row, chosen by the score of their vectors. Its columns are those of
 * the two sides, then the score, then the rank if it has one.
 */
public final class NearestJoin extends LogicalNode {
  private static final long serialVersionUID = 1L;

  public final Search search;
  public final JoinInput leftInput;
  public final JoinInput rightInput;

  /**
   * Of the two rows and {@link ScoreOfPair}. A pair that fails one does not count. Those before the
   * first that uses the score guard it.
   */
  public final Seq<Expression> conditions;

  /** The FLOAT or DOUBLE that pairs are ranked by: of the two rows and {@link ScoreOfPair}. */
  public final Expression value;

  public final Attribute score;

  /**
   * None, or one INT column: the match's place from 1 among the matches of its left row, counted
   * for each value of {@link JoinInput#per}. It is NULL for an unmatched row.
   */
  public final Seq<Attribute> rank;

  public final LogicalPlan left;
  public final LogicalPlan right;

  public NearestJoin(
      Search search,
      JoinInput leftInput,
      JoinInput rightInput,
      Seq<Expression> conditions,
      Expression value,
      Attribute score,
      Seq<Attribute> rank,
      LogicalPlan left,
      LogicalPlan right) {
    super(search, leftInput, rightInput, conditions, value, score, rank, left, right);
    this.search = search;
    this.leftInput = leftInput;
    this.rightInput = rightInput;
    this.conditions = conditions;
    this.value = value;
    this.score = score;
    this.rank = rank;
    this.left = left;
    this.right = right;
  }

  /** A join whose conditions and value are given with {@code call} for the score. */
  public static NearestJoin of(
      Search search,
      JoinInput leftInput,
      JoinInput rightInput,
      Expression call,
      List<Expression> conditions,
      Expression value,
      LogicalPlan left,
      LogicalPlan right) {
    Expression own = new ScoreOfPair(call.dataType());
    boolean nullable = search.outer() || search.ranking().nulls() != Ranking.Nulls.DROPPED;
    return new NearestJoin(
        search,
        leftInput,
        rightInput,
        Scala.seq(
            conditions.stream().map(each -> ScoreExpressions.replacing(each, call, own)).toList()),
        ScoreExpressions.replacing(value, call, own),
        DataTypeUtils.toAttribute(
            new StructField("score", call.dataType(), nullable, Metadata.empty())),
        Scala.seqOf(),
        left,
        right);
  }

  /** Sets {@link #rank}. The column must be nullable if the join is outer. */
  public NearestJoin withRank(Attribute column) {
    return new NearestJoin(
        search, leftInput, rightInput, conditions, value, score, Scala.seqOf(column), left, right);
  }

  public NearestJoin withRightInput(JoinInput input) {
    return new NearestJoin(search, leftInput, input, conditions, value, score, rank, left, right);
  }

  /** With just the columns of {@code join}. */
  public LogicalPlan inPlaceOf(LogicalPlan join) {
    return new Project(Trees.named(Trees.output(join)), this);
  }

  /** Whether the call, over this join's columns, is always equal to {@link #score}. */
  public boolean computes(Expression call) {
    // An unmatched row has no score, though an expression may make a vector of its NULLs.
    if (search.outer() && !Trees.isNullWith(rightInput.vector(), Attribute.class::isInstance)) {
      return false;
    }
    // A left vector that is withheld matches nothing, so each pair has the vector itself.
    Expression offered =
        leftInput.vector() instanceof If choice
                && choice.falseValue() instanceof Literal literal
                && literal.value() == null
                && search.ranking().nulls() == Ranking.Nulls.DROPPED
            ? choice.trueValue()
            : leftInput.vector();
    return Stream.of(leftInput.vector(), offered)
        .anyMatch(
            vector ->
                ScoreExpressions.isSame(call, search.score().over(vector, rightInput.vector())));
  }

  /** The expression with {@link #score} wherever it would compute the same again. */
  public Expression withScore(Expression expression) {
    return Trees.down(expression, node -> PairScore.isScore(node) && computes(node) ? score : node);
  }

  @Override
  public Seq<Attribute> output() {
    List<Attribute> columns = Trees.output(left);
    Trees.output(right)
        .forEach(column -> columns.add(search.outer() ? column.withNullability(true) : column));
    columns.add(score);
    columns.addAll(Scala.list(rank));
    return Scala.seq(columns);
  }

  @Override
  public Option<Object> maxRows() {
    return Scala.option(JoinSize.mostRows(this).map(Object.class::cast));
  }

  @Override
  public Statistics stats() {
    // Spark's own cache, which it clears when a side has been measured.
    if (statsCache().isEmpty()) {
      statsCache_$eq(Option.apply(JoinSize.estimate(this)));
    }
    return statsCache().get();
  }

  @Override
  public AttributeSet producedAttributes() {
    return score
        .references()
        .$plus$plus(AttributeSet.apply(Scala.<Expression>seq(Scala.list(rank))));
  }
}
