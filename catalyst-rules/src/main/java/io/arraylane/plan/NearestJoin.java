package io.arraylane.plan;

import io.arraylane.function.join.PairScore;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.LogicalNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.search.Ranking;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionSet;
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
 *
 * <p>The score and the rank must leave the join under an alias of another name. When a plan is used
 * twice, as in a self-join, Spark gives each copy of an alias a new id, but not these columns. To
 * be a {@code MultiInstanceRelation} would not help: Spark takes that for a leaf, and would renew
 * one join above another forever.
 */
public final class NearestJoin extends LogicalNode {
  private static final long serialVersionUID = 1L;

  // Spark removes an alias that keeps a column's name, so this is one that no user would choose.
  private static final String SCORE_NAME = "_nearest_score";

  public final Search search;
  public final JoinInput leftInput;
  public final JoinInput rightInput;

  /**
   * Tests of the two rows and {@link ScoreOfPair}. A pair that fails one is not ranked. Those
   * before the first that uses the score are tested before the score is computed, so they can guard
   * it.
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
            new StructField(SCORE_NAME, call.dataType(), nullable, Metadata.empty())),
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

  /** This join, with just the columns of the one that it replaces. */
  public LogicalPlan inPlaceOf(LogicalPlan join) {
    return new Project(Trees.named(Trees.output(join)), this);
  }

  /** Whether the call, over this join's columns, is always equal to {@link #score}. */
  public boolean computes(Expression call) {
    // An unmatched row has no score, though an expression may make a vector of its NULLs.
    if (search.outer() && !Trees.isNullWith(rightInput.vector(), Attribute.class::isInstance)) {
      return false;
    }
    // The left vector may be replaced by NULL for rows that cannot match. A row that is in a pair
    // has the vector itself.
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

  /** What is true of every pair: what is known of each side, and that their keys are equal. */
  public ExpressionSet constraintsOfPairs() {
    List<Expression> known = Scala.list(left.constraints());
    known.addAll(Scala.list(right.constraints()));
    for (int i = 0; i < leftInput.keys().size(); i++) {
      known.add(new EqualTo(leftInput.keys().get(i), rightInput.keys().get(i)));
    }
    return Singletons.setOf(known);
  }

  /** From these, Spark infers more filters above the join. */
  @Override
  public ExpressionSet validConstraints() {
    return search.outer() ? left.constraints() : constraintsOfPairs();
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
