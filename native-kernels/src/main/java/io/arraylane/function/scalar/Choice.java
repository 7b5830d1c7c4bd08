package io.arraylane.function.scalar;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueVector;

/** Takes each row from one of the last two arguments. A failure in the other one is ignored. */
public final class Choice extends FlatFunction {
  private static final long serialVersionUID = 1L;

  /** How a row chooses. */
  public enum Rule {
    /** Three arguments: the first is the condition. */
    IF,
    COALESCE,
    /**
     * LEAST and GREATEST skip a NULL, keep the first of a tie, and fail if either argument does.
     */
    LEAST,
    GREATEST
  }

  private final Rule rule;

  public Choice(Rule rule, Primitive type) {
    super(type);
    this.rule = rule;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Scratch scratch) {
    ValueVector first = arguments[arguments.length - 2];
    ValueVector second = arguments[arguments.length - 1];
    RowStates states = RowStates.of(rows, scratch);
    long[] takesFirst =
        switch (rule) {
          case IF -> byCondition(arguments[0], states, scratch);
          case COALESCE -> byPresence(first, rows, scratch);
          case LEAST, GREATEST -> byOrder(first, second, rows, scratch);
        };
    if (!RowStates.isAllValid(first) || !RowStates.isAllValid(second)) {
      for (int i = 0; i < rows; i++) {
        states.mark(i, (takesFirst[i] != 0 ? first : second).state(i));
      }
    }
    long[] a = Operand.bits(first, scratch);
    long[] b = Operand.bits(second, scratch);
    // Masks, because a branch on the data would be mispredicted half the time.
    for (int i = 0; i < rows; i++) {
      a[i] = b[i] ^ ((a[i] ^ b[i]) & -takesFirst[i]);
    }
    return narrowed(a, states, scratch);
  }

  private static long[] byCondition(ValueVector condition, RowStates states, Scratch scratch) {
    int rows = states.rows();
    long[] flags = Operand.longs(condition, scratch);
    if (!RowStates.isAllValid(condition)) {
      for (int i = 0; i < rows; i++) {
        byte state = condition.state(i);
        flags[i] = state == VALID ? flags[i] : 0;
        states.mark(i, state == FAILED ? FAILED : VALID);
      }
    }
    return flags;
  }

  private static long[] byPresence(ValueVector first, int rows, Scratch scratch) {
    long[] flags = scratch.longs(rows);
    for (int i = 0; i < rows; i++) {
      flags[i] = first.state(i) == NULL ? 0 : 1;
    }
    return flags;
  }

  private long[] byOrder(ValueVector first, ValueVector second, int rows, Scratch scratch) {
    long[] a = Operand.sortKeys(first, scratch);
    long[] b = Operand.sortKeys(second, scratch);
    long[] low = rule == Rule.LEAST ? b : a;
    long[] high = rule == Rule.LEAST ? a : b;
    long[] flags = scratch.longs(rows);
    for (int i = 0; i < rows; i++) {
      flags[i] = 1L - Operand.isLess(low[i], high[i]);
    }
    if (!RowStates.isAllValid(first) || !RowStates.isAllValid(second)) {
      for (int i = 0; i < rows; i++) {
        byte one = first.state(i);
        byte other = second.state(i);
        if (one != VALID || other != VALID) {
          flags[i] = one == FAILED || other == NULL ? 1 : 0;
        }
      }
    }
    return flags;
  }
}
