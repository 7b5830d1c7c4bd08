package io.arraylane.function.scalar;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueVector;

/** A comparison of two values of one type, in SQL's order. */
public final class Comparison extends FlatFunction {
  private static final long serialVersionUID = 1L;

  /** The bits say which outcomes satisfy it: 1 for less, 2 for equal and 4 for greater. */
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
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    long[] a = Operand.sortKeys(arguments[0], scratch);
    long[] b = Operand.sortKeys(arguments[1], scratch);
    byte[] out = scratch.bytes(rows);
    int less = relation.outcomes & 1;
    int equal = relation.outcomes >> 1 & 1;
    int greater = relation.outcomes >> 2;
    for (int i = 0; i < rows; i++) {
      int below = Operand.isLess(a[i], b[i]);
      int above = Operand.isLess(b[i], a[i]);
      out[i] = (byte) ((below & less) | (above & greater) | (~(below | above) & equal));
    }
    if (relation != Relation.SAME) {
      return result(out, RowStates.of(rows, scratch, arguments));
    }
    RowStates states = RowStates.of(rows, scratch);
    for (int i = 0; i < rows; i++) {
      byte first = arguments[0].state(i);
      byte second = arguments[1].state(i);
      if (first == FAILED || second == FAILED) {
        states.mark(i, FAILED);
      } else if (first == NULL || second == NULL) {
        out[i] = (byte) (first == second ? 1 : 0);
      }
    }
    return result(out, states);
  }
}
