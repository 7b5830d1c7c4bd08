package io.arraylane.optimizer;

import io.arraylane.plan.Keys;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * An equality between an expression of one plan and an expression of another.
 *
 * @param isNullSafe whether it is {@code <=>}, under which NULL equals NULL
 */
record Equality(Expression left, Expression right, boolean isNullSafe) {
  /** Reads the condition as such an equality, whichever way round it is written. */
  static Optional<Equality> of(Expression condition, LogicalPlan left, LogicalPlan right) {
    if (!(condition instanceof EqualTo || condition instanceof EqualNullSafe)) {
      return Optional.empty();
    }
    BinaryComparison test = (BinaryComparison) condition;
    boolean isNullSafe = condition instanceof EqualNullSafe;
    return Stream.of(
            new Equality(test.left(), test.right(), isNullSafe),
            new Equality(test.right(), test.left(), isNullSafe))
        .filter(each -> Expressions.isOf(each.left, left) && Expressions.isOf(each.right, right))
        .findFirst();
  }

  /** The same, if its two values can be compared as bytes. */
  static Optional<Equality> ofKeys(Expression condition, LogicalPlan left, LogicalPlan right) {
    return of(condition, left, right).filter(each -> Keys.canNormalize(each.left.dataType()));
  }

  /** The equality holds if this is not NULL and has the bytes of {@link #rightKey}. */
  Expression leftKey() {
    return key(left);
  }

  Expression rightKey() {
    return key(right);
  }

  private Expression key(Expression value) {
    Expression normalized = Keys.normalized(value);
    // A struct is never NULL, and its bytes tell whether its field is.
    return isNullSafe ? Expressions.struct(List.of(normalized)) : normalized;
  }
}
