package io.arraylane.function.scalar;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueVector;

/** A comparison of two values of one type, in SQL's order. */
public final class Comparison extends FlatFunction {
  /**
   * Each holds a bit for the outcomes that satisfy it: less, equal and greater, from the lowest.
   */
  public enum Relation {
    LESS(0b001),
    LESS_OR_EQUAL(0b011),
    EQUAL(0b010),
    /** {@code <=>}, which takes NULL for a value. */
    SAME(0b010),
    GREATER_OR_EQUAL(0b110),
    GREATER(0b100);

    private final int outcomes;

    Relation(int outcomes) {
      this.outcomes = outcomes;
    }
  }

  private final Relation relation;

  public Comparison(Relation relation) {
    super(Primitive.BOOLEAN);
    this.relation = relation;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    long[] a = left.sortKeys(arguments[0]);
    long[] b = right.sortKeys(arguments[1]);
    byte[] out = (byte[]) output.reserve(primitive, rows);
    int less = relation.outcomes & 1;
    int equal = relation.outcomes >> 1 & 1;
    int greater = relation.outcomes >> 2;
    for (int i = 0; i < rows; i++) {
      int below = Operand.isLess(a[i], b[i]);
      int above = Operand.isLess(b[i], a[i]);
      out[i] = (byte) ((below & less) | (above & greater) | (~(below | above) & equal));
    }
    if (relation != Relation.SAME) {
      states.begin(rows, arguments);
      return finish(rows);
    }
    states.begin(rows);
    for (int i = 0; i < rows; i++) {
      byte first = arguments[0].state(i);
      byte second = arguments[1].state(i);
      if (first == FAILED || second == FAILED) {
        states.mark(i, FAILED);
      } else if (first == NULL || second == NULL) {
        out[i] = (byte) (first == second ? 1 : 0);
      }
    }
    return finish(rows);
  }
}
