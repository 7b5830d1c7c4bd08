package io.arraylane.function.join;

import io.arraylane.function.Verdict;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Trees;
import io.arraylane.search.Formula;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A FLOAT or DOUBLE of a pair of rows, which rises or falls with one score of their vectors. An
 * example is {@code 0.8 * array_cosine_similarity(l.v, r.v) + 0.2 * r.stars}.
 *
 * @param leftTerms and {@code rightTerms} are the formula's operands, such as {@code 0.2 * r.stars}
 * @param assumedWeights factors that may be negative, though the formula takes them for positive.
 *     Where one is negative its term is NaN, so that none of that row's pairs is skipped
 * @param hidesNull whether a pair with no score may still have a value, as under {@code greatest}
 */
public record ScoredValue(
    Expression value,
    PairScore.Across vectors,
    Formula formula,
    List<Expression> leftTerms,
    List<Expression> rightTerms,
    List<Expression> assumedWeights,
    boolean hidesNull) {

  /** One reading for each score in the value that takes a vector from each side. */
  public static List<Verdict<ScoredValue>> readings(
      Expression value, LogicalPlan left, LogicalPlan right) {
    return scoresIn(value, left, right).stream()
        .map(vectors -> new FormulaReader(vectors, left.outputSet(), right.outputSet()).read(value))
        .toList();
  }

  /** The same before the sides of a join are known. Every term then counts as a left one. */
  static List<Verdict<ScoredValue>> readings(Expression value) {
    List<PairScore.Across> scores = scoresIn(value, PairScore::of);
    // Beside a score of two columns, a score against a constant is only a term.
    List<PairScore.Across> ofColumns =
        scores.stream()
            .filter(each -> !each.left().foldable() && !each.right().foldable())
            .toList();
    return (ofColumns.isEmpty() ? scores : ofColumns)
        .stream()
            .map(
                vectors ->
                    new FormulaReader(vectors, value.references(), value.references()).read(value))
            .toList();
  }

  /** The first of some readings, if they make it certain which end of the value is the near one. */
  public static Verdict<ScoredValue> directed(List<Verdict<ScoredValue>> readings) {
    return Verdict.allOf(readings).flatMap(ScoredValue::firstIfAgreed);
  }

  private static Verdict<ScoredValue> firstIfAgreed(List<ScoredValue> readings) {
    for (ScoredValue each : readings) {
      if (!each.assumedWeights.isEmpty()) {
        Expression weight = each.assumedWeights.get(0);
        Expression written =
            weight instanceof Cast cast && !Casts.isExplicit(cast) ? cast.child() : weight;
        return Verdict.declined(
            "the weight %s may be negative, so it is unclear which end is nearest; write greatest(%1$s, 0)"
                .formatted(written.sql()));
      } else if (each.isSimilarity() != readings.get(0).isSimilarity()) {
        return Verdict.declined(
            "its scores disagree on which end is nearest; subtract a distance from a similarity, and add like to like");
      }
    }
    return Verdict.taken(readings.get(0));
  }

  public static List<PairScore.Across> scoresIn(
      Expression node, LogicalPlan left, LogicalPlan right) {
    return scoresIn(node, call -> PairScore.across(call, left, right));
  }

  private static List<PairScore.Across> scoresIn(
      Expression node, Function<Expression, Optional<PairScore.Across>> read) {
    return read.apply(node)
        .map(List::of)
        .orElseGet(
            () ->
                Trees.children(node).stream()
                    .flatMap(child -> scoresIn(child, read).stream())
                    .toList());
  }

  /** Whether the nearer of two pairs has the larger value. */
  public boolean isSimilarity() {
    return vectors.score().metric().isSimilarity() == formula.rises();
  }

  /**
   * The conditions that drop a pair whose score is NULL, or whose value is NaN, which would rank
   * highest. Our own scores are never NaN, but Spark's may be, and so may a term.
   */
  public List<Expression> isNumber() {
    Expression score = vectors.call();
    List<Expression> tests = new ArrayList<>();
    if (hidesNull) {
      tests.add(new IsNotNull(score));
      tests.add(new Not(new IsNaN(score)));
    }
    if (!formula.steps().isEmpty() || PairScore.isSparks(score)) {
      tests.add(new Not(new IsNaN(value)));
    }
    return tests;
  }

  /** With another value, which the formula describes as well. */
  public ScoredValue withValue(Expression other) {
    return new ScoredValue(
        other, vectors, formula, leftTerms, rightTerms, assumedWeights, hidesNull);
  }
}
