package io.arraylane.optimizer;

import io.arraylane.function.join.PairScore;
import io.arraylane.interop.Trees;
import io.arraylane.search.Formula;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A FLOAT or DOUBLE of a pair of rows, which rises or falls with one score of their vectors.
 *
 * @param assumedWeights factors that the formula takes for not negative, though they may be. Such a
 *     row's term is NaN, so that none of its pairs is skipped
 * @param hidesNull whether a pair with no score may yet have a value
 */
record ScoredValue(
    Expression value,
    PairScore.Across vectors,
    Formula formula,
    List<Expression> leftTerms,
    List<Expression> rightTerms,
    List<Expression> assumedWeights,
    boolean hidesNull) {

  /** One reading for each score in the value that takes a vector from each side. */
  static List<Verdict<ScoredValue>> readings(
      Expression value, LogicalPlan left, LogicalPlan right) {
    return scoresIn(value, left, right).stream()
        .map(vectors -> new FormulaReader(vectors, left, right).read(value))
        .toList();
  }

  /** A reading under which the search gives just what the plain query does. */
  static Verdict<ScoredValue> exact(Expression value, LogicalPlan left, LogicalPlan right) {
    List<Verdict<ScoredValue>> readings = readings(value, left, right);
    if (readings.isEmpty() || !Expressions.isEvaluable(value)) {
      return Verdict.declined(CandidatePairs.NOT_EVALUABLE);
    }
    return Verdict.firstOf(
        readings.stream()
            .map(
                each ->
                    each.require(
                        reading -> !reading.hidesNull,
                        "greatest and least give a value to a pair that has no score; apply them after the join"))
            .toList());
  }

  static List<PairScore.Across> scoresIn(Expression node, LogicalPlan left, LogicalPlan right) {
    return PairScore.across(node, left, right)
        .map(List::of)
        .orElseGet(
            () ->
                Trees.children(node).stream()
                    .flatMap(child -> scoresIn(child, left, right).stream())
                    .toList());
  }

  /** Whether the nearer of two pairs has the larger value. */
  boolean isSimilarity() {
    return vectors.score().metric().isSimilarity() == formula.rises();
  }

  boolean rulesOutScores() {
    return formula.steps().stream().noneMatch(step -> step.kind() == Formula.Kind.OPAQUE);
  }

  /** With another value, which the formula describes as well. */
  ScoredValue withValue(Expression other) {
    return new ScoredValue(
        other, vectors, formula, leftTerms, rightTerms, assumedWeights, hidesNull);
  }
}
