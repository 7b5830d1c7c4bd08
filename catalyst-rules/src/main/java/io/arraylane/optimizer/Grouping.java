package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.plan.Keys;
import io.arraylane.plan.NearestJoin;
import io.arraylane.search.Ranking;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.TryEval;

/**
 * The pairs of a join, as a window partitions them or an aggregate groups them. A group may span
 * several left rows. Its best pairs are still among the best of each of those rows, so a search
 * need keep only these, and the operator above makes the final choice.
 *
 * @param pairs with the sides in the order in which to search them
 * @param rightKeys the keys that differ among the pairs of one left row
 */
record Grouping(CandidatePairs pairs, List<Expression> rightKeys) {
  /**
   * If the keys are of one side, that becomes the left one. If they are of both, the first key's
   * side does, so that {@code PARTITION BY user, category} searches for each user.
   */
  static Verdict<Grouping> of(CandidatePairs pairs, List<Expression> keys) {
    boolean swaps =
        !pairs.outer()
            && !keys.stream().allMatch(pairs::isFixedByLeft)
            && (keys.stream().allMatch(pairs.swapped()::isFixedByLeft)
                || Expressions.isOf(keys.get(0), pairs.right()));
    CandidatePairs ordered = swaps ? pairs.swapped() : pairs;
    List<Expression> rightKeys = keys.stream().filter(key -> !ordered.isFixedByLeft(key)).toList();
    if (!rightKeys.stream()
        .allMatch(key -> Expressions.isOf(key, ordered.right()) && canCompare(key))) {
      return Verdict.declined(
          "a key of the groups mixes both sides, or is a map; group or partition by plain columns");
    }
    return Verdict.taken(new Grouping(ordered, rightKeys));
  }

  /** The best pairs of each left row, for each value of the right keys. */
  Verdict<NearestJoin> search(Expression value, Ranking ranking) {
    return pairs
        .read(value)
        .map(scored -> pairs.search(scored, ranking))
        .map(join -> join.withRightInput(join.rightInput.withPer(safeRightKeys())));
  }

  /**
   * The join computes its keys for every right row, and not only for those in a pair. So it takes a
   * failure for NULL, and leaves the error to the operator above.
   */
  List<Expression> safeRightKeys() {
    return rightKeys.stream()
        .map(key -> key instanceof Attribute ? key : new TryEval(key))
        .toList();
  }

  private static boolean canCompare(Expression key) {
    return Expressions.isEvaluable(key)
        && RowOrdering.isOrderable(key.dataType())
        && Keys.canNormalize(key.dataType());
  }
}
