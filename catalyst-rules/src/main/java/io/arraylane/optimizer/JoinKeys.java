package io.arraylane.optimizer;

import io.arraylane.interop.Scala;
import io.arraylane.plan.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/** A join's equalities, as keys whose bytes are the same just when the equality holds. */
record JoinKeys(List<Expression> left, List<Expression> right, List<Expression> otherConditions) {
  static JoinKeys of(Pairing pairing) {
    JoinKeys keys = new JoinKeys(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Expression condition : pairing.conditions()) {
      Optional<Equality> equality = Equality.of(condition, pairing).filter(Equality::hasKeys);
      if (equality.isPresent()) {
        keys.left.add(key(equality.get().left(), condition instanceof EqualNullSafe));
        keys.right.add(key(equality.get().right(), condition instanceof EqualNullSafe));
      } else {
        keys.otherConditions.add(condition);
      }
    }
    return keys;
  }

  /** Of an expression of the left side, and one of the right. */
  record Equality(Expression left, Expression right) {
    static Optional<Equality> of(Expression condition, Pairing pairing) {
      if (!(condition instanceof EqualTo || condition instanceof EqualNullSafe)) {
        return Optional.empty();
      }
      BinaryComparison test = (BinaryComparison) condition;
      return Stream.of(
              new Equality(test.left(), test.right()), new Equality(test.right(), test.left()))
          .filter(
              each ->
                  Expressions.isOf(each.left, pairing.left())
                      && Expressions.isOf(each.right, pairing.right()))
          .findFirst();
    }

    private boolean hasKeys() {
      return Keys.canNormalize(left.dataType());
    }
  }

  private static Expression key(Expression value, boolean pairsNulls) {
    Expression bytes = Keys.normalized(value);
    // A struct is never NULL, and its bytes tell whether its field is.
    return pairsNulls
        ? new CreateNamedStruct(Scala.seqOf(Literal.create("key", DataTypes.StringType), bytes))
        : bytes;
  }
}
