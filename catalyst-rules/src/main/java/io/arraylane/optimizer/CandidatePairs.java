package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.function.join.PairScore;
import io.arraylane.function.join.Recall;
import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.function.join.ScoredValue;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.plan.JoinInput;
import io.arraylane.plan.NearestJoin;
import io.arraylane.plan.Search;
import io.arraylane.search.Goal;
import io.arraylane.search.Ranking;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.DataTypes;

/**
 * The pairs of a left and a right row that pass some conditions. Every rule first describes its
 * join in this way, and then calls {@link #search} to build the {@link NearestJoin}.
 *
 * @param outer whether a left row that is in no pair is kept
 */
record CandidatePairs(
    LogicalPlan left, LogicalPlan right, List<Expression> conditions, boolean outer) {
  static final String NOT_EVALUABLE =
      "the score or a condition has a subquery, a Python UDF or a call that is not deterministic; compute that as a column of one side first";

  static List<Expression> conditionsOf(Join join) {
    return Scala.optional(join.condition()).map(Trees::conjuncts).orElse(List.of());
  }

  /** The pairs of one of Spark's joins, with the side that an outer join keeps on the left. */
  static Verdict<CandidatePairs> of(ProjectedJoin below) {
    Join join = below.join();
    JoinType type = join.joinType();
    boolean outer = type.equals(Singletons.LEFT_OUTER) || type.equals(Singletons.RIGHT_OUTER);
    if (join.left().isStreaming() && join.right().isStreaming()) {
      return Verdict.declined(
          "both sides are streams; join a stream to a table, or use foreachBatch");
    } else if (RenewTablesOfStreams.sharesIds(join.left(), join.right())) {
      return Verdict.declined(
          "the stream meets one table in two subqueries; write one of them as a join");
    } else if (!outer && !(type instanceof InnerLike) && !keepsOnlyLeft(type)) {
      return Verdict.declined(
          "the join is not inner, left, right, semi or anti; write a FULL join as a LEFT join and an ANTI join");
    } else if (!(type instanceof InnerLike) && !below.filters().isEmpty()) {
      return Verdict.declined("a filter follows the outer join; move it into ON");
    }
    boolean needsUnmatched = !(type instanceof InnerLike) && !type.equals(Singletons.LEFT_SEMI);
    CandidatePairs candidates =
        new CandidatePairs(
            join.left(),
            join.right(),
            Expressions.concat(conditionsOf(join), below.filters()),
            needsUnmatched);
    // Spark has made sure that an outer, semi or anti join keeps the rows of its stream.
    boolean swaps = type.equals(Singletons.RIGHT_OUTER) || join.right().isStreaming();
    return (swaps ? candidates.swapped() : candidates).evaluable();
  }

  /** Whether the join only asks if a left row has a match. */
  static boolean keepsOnlyLeft(JoinType type) {
    return type.equals(Singletons.LEFT_SEMI)
        || type.equals(Singletons.LEFT_ANTI)
        || type instanceof ExistenceJoin;
  }

  CandidatePairs swapped() {
    return new CandidatePairs(right, left, conditions, outer);
  }

  CandidatePairs and(List<Expression> more) {
    return new CandidatePairs(left, right, Expressions.concat(conditions, more), outer);
  }

  /**
   * Reads a value of these pairs, such that a search by it gives just what the plain query does.
   */
  Verdict<ScoredValue> read(Expression value) {
    List<Verdict<ScoredValue>> readings = ScoredValue.readings(value, left, right);
    if (readings.isEmpty() || !Expressions.isEvaluable(value)) {
      return Verdict.declined(NOT_EVALUABLE);
    }
    return Verdict.firstOf(
        readings.stream()
            .map(
                each ->
                    each.require(
                        reading ->
                            !reading.hidesNull()
                                || requires(new IsNotNull(reading.vectors().call())),
                        "greatest and least give a value to a pair that has no score; apply them after the join"))
            .toList());
  }

  private boolean requires(Expression condition) {
    return conditions.stream().anyMatch(each -> ScoreExpressions.isSame(each, condition));
  }

  /**
   * Moves each condition that uses only one side into a filter on that side, as Spark does for its
   * own joins.
   */
  CandidatePairs withSidesFiltered() {
    List<Expression> ofLeft = new ArrayList<>();
    List<Expression> ofRight = new ArrayList<>();
    List<Expression> others = new ArrayList<>();
    for (Expression condition : conditions) {
      boolean moves = condition.deterministic() && !condition.throwable();
      if (moves && condition.references().subsetOf(right.outputSet())) {
        ofRight.add(condition);
      } else {
        (moves && !outer && Expressions.isOf(condition, left) ? ofLeft : others).add(condition);
      }
    }
    return new CandidatePairs(
        Expressions.filtered(left, ofLeft), Expressions.filtered(right, ofRight), others, outer);
  }

  /** The same pairs, under conditions that our join can evaluate: they have no subqueries. */
  Verdict<CandidatePairs> evaluable() {
    return Exclusions.rewrite(withScalarSubqueriesAsColumns())
        .require(
            pairs -> pairs.conditions.stream().allMatch(Expressions::isEvaluable), NOT_EVALUABLE);
  }

  private CandidatePairs withScalarSubqueriesAsColumns() {
    List<Expression> subqueries = new ArrayList<>();
    UnaryOperator<Expression> asColumn =
        node -> {
          if (!(node instanceof ScalarSubquery) || node.children().nonEmpty()) {
            return node;
          }
          Alias column = Trees.alias(node, "subquery");
          subqueries.add(column);
          return column.toAttribute();
        };
    List<Expression> rewritten = conditions.stream().map(each -> Trees.up(each, asColumn)).toList();
    LogicalPlan widened =
        subqueries.isEmpty()
            ? left
            : new Project(Trees.named(Expressions.concat(Trees.output(left), subqueries)), left);
    return new CandidatePairs(widened, right, rewritten, outer);
  }

  /** Whether the expression has the same value in all the pairs of one left row. */
  boolean isFixedByLeft(Expression expression) {
    List<Expression> equalToLeft =
        conditions.stream()
            .flatMap(each -> Equality.of(each, left, right).stream())
            .map(Equality::right)
            .toList();
    return expression.deterministic()
        && (expression.references().subsetOf(left.outputSet())
            || equalToLeft.stream().anyMatch(expression::semanticEquals));
  }

  /**
   * Our join. If the conditions put a constant threshold on the value, the search uses it to skip
   * pairs.
   */
  NearestJoin search(ScoredValue value, Ranking ranking) {
    OptionalDouble bound = Threshold.boundOn(value.value(), ranking, conditions);
    // No NULL passes a threshold.
    Ranking narrowed =
        bound.isPresent()
            ? new Ranking(
                ranking.largestFirst(), Ranking.Nulls.DROPPED, ranking.k(), ranking.ties())
            : ranking;
    return search(value, narrowed, bound.orElse(ranking.worstScore()));
  }

  /** Our join, given that the conditions accept no pair whose value ranks below {@code bound}. */
  NearestJoin search(ScoredValue value, Ranking ranking, double bound) {
    PairScore.Across vectors = value.vectors();
    List<Equality> keys = new ArrayList<>();
    List<Expression> others = new ArrayList<>();
    for (Expression condition : conditions) {
      if (!(condition instanceof Recall)) {
        Equality.ofKeys(condition, left, right)
            .ifPresentOrElse(keys::add, () -> others.add(condition));
      }
    }
    double recall =
        conditions.stream()
            .filter(Recall.class::isInstance)
            .mapToDouble(each -> ((Recall) each).share())
            .max()
            .orElse(1);
    Expression leftVector =
        outer && ranking.nulls() == Ranking.Nulls.DROPPED
            ? vectorIfRowCanMatch(vectors.left())
            : vectors.left();
    return NearestJoin.of(
        new Search(vectors.score(), new Goal(ranking, value.formula(), bound), outer, recall),
        new JoinInput(leftVector, keys.stream().map(Equality::leftKey).toList(), value.leftTerms()),
        new JoinInput(
            vectors.right(), keys.stream().map(Equality::rightKey).toList(), value.rightTerms()),
        vectors.call(),
        others,
        value.value(),
        left,
        right);
  }

  /**
   * The left vector, or NULL if the row fails the conditions on the left side alone. An outer join
   * must keep such a row, but need not search for it. Those conditions also stay in the join, which
   * raises any error of theirs.
   */
  private Expression vectorIfRowCanMatch(Expression vector) {
    return conditions.stream()
        .filter(each -> Expressions.isOf(each, left))
        .reduce(And::new)
        .<Expression>map(
            all -> {
              Expression yes = new Literal(true, DataTypes.BooleanType);
              Expression mayPass =
                  new Coalesce(Scala.seqOf(new TryEval(new EqualNullSafe(all, yes)), yes));
              return new If(mayPass, vector, new Literal(null, vector.dataType()));
            })
        .orElse(vector);
  }
}
