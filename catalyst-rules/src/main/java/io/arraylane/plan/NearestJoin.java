package io.arraylane.plan;

import io.arraylane.function.Lambdas;
import io.arraylane.function.PairScore;
import io.arraylane.interop.LogicalNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import scala.collection.immutable.Seq;

/**
 * Pairs of a left and a right row, chosen by the score of their vectors. The score is its last
 * column.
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
  public final LogicalPlan left;
  public final LogicalPlan right;

  public NearestJoin(
      Search search,
      JoinInput leftInput,
      JoinInput rightInput,
      Seq<Expression> conditions,
      Expression value,
      Attribute score,
      LogicalPlan left,
      LogicalPlan right) {
    super(search, leftInput, rightInput, conditions, value, score, left, right);
    this.search = search;
    this.leftInput = leftInput;
    this.rightInput = rightInput;
    this.conditions = conditions;
    this.value = value;
    this.score = score;
    this.left = left;
    this.right = right;
  }

  /** In place of {@code join}, with the same columns. */
  public static LogicalPlan replacing(
      LogicalPlan join, Search search, PairScore.Across vectors, List<Expression> conditions) {
    Expression own = new ScoreOfPair(search.score().call().dataType());
    Attribute score =
        DataTypeUtils.toAttribute(new StructField("score", own.dataType(), true, Metadata.empty()));
    List<Expression> onScore =
        conditions.stream().map(each -> withScore(each, vectors.call(), own)).toList();
    return new Project(
        Trees.named(Trees.output(join)),
        new NearestJoin(
            search,
            new JoinInput(vectors.left(), List.of(), List.of()),
            new JoinInput(vectors.right(), List.of(), List.of()),
            Scala.seq(onScore),
            own,
            score,
            join.children().head(),
            join.children().last()));
  }

  /** The expression with {@link #score} wherever it would compute the same again. */
  public Expression withScore(Expression expression) {
    // An unmatched row has no score, though an expression may make a vector of its NULLs.
    return search.outer() && !(rightInput.vector() instanceof Attribute)
        ? expression
        : withScore(
            expression, search.score().over(leftInput.vector(), rightInput.vector()), score);
  }

  private static Expression withScore(Expression expression, Expression call, Expression score) {
    Expression wanted = Lambdas.anonymous(call);
    return Trees.down(
        expression,
        node ->
            node.getClass() == call.getClass() && sameCall(Lambdas.anonymous(node), wanted)
                ? score
                : node);
  }

  // Not semanticEquals, which takes sums in another order, and so with other bits, for the same.
  private static boolean sameCall(Expression one, Expression other) {
    UnaryOperator<Expression> bare =
        node -> node instanceof Attribute ? node.canonicalized() : node;
    return Trees.up(one, bare).equals(Trees.up(other, bare));
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(
        Stream.of(Trees.output(left), Trees.output(right), List.of(score))
            .flatMap(List::stream)
            .map(column -> column.withNullability(true))
            .toList());
  }

  @Override
  public AttributeSet producedAttributes() {
    return score.references();
  }
}
