package io.arraylane.function.scalar;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.FlatFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueVector;

/** Takes each row from one of the last two arguments. What is not taken cannot fail the row. */
public final class Choice extends FlatFunction {
  /** How a row chooses. */
  public enum Rule {
    /** Three arguments: the first is the condition. */
    IF,
    COALESCE,
    /** Skips a NULL, keeps the first of a tie, and evaluates both. */
    LEAST,
    GREATEST
  }

  private final Rule rule;
  private final Operand chooser = new Operand();

  public Choice(Rule rule, Primitive type) {
    super(type);
    this.rule = rule;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    ValueVector first = arguments[arguments.length - 2];
    ValueVector second = arguments[arguments.length - 1];
    states.begin(rows);
    long[] takesFirst =
        switch (rule) {
          case IF -> byCondition(arguments[0], rows);
          case COALESCE -> byPresence(first, rows);
          case LEAST, GREATEST -> byOrder(first, second, rows);
        };
    if (!RowStates.isAllValid(first) || !RowStates.isAllValid(second)) {
      for (int i = 0; i < rows; i++) {
        states.mark(i, (takesFirst[i] != 0 ? first : second).state(i));
      }
    }
    long[] a = left.bits(first);
    long[] b = right.bits(second);
    // Masks, because a branch on the data would be mispredicted half the time.
    for (int i = 0; i < rows; i++) {
      a[i] = b[i] ^ ((a[i] ^ b[i]) & -takesFirst[i]);
    }
    return finish(a, rows);
  }

  private long[] byCondition(ValueVector condition, int rows) {
    long[] flags = chooser.longs(condition);
    if (!RowStates.isAllValid(condition)) {
      for (int i = 0; i < rows; i++) {
        byte state = condition.state(i);
        flags[i] = state == VALID ? flags[i] : 0;
        states.mark(i, state == FAILED ? FAILED : VALID);
      }
    }
    return flags;
  }

  private long[] byPresence(ValueVector first, int rows) {
    long[] flags = chooser.scratch(rows);
    for (int i = 0; i < rows; i++) {
      flags[i] = first.state(i) == NULL ? 0 : 1;
    }
    return flags;
  }

  private long[] byOrder(ValueVector first, ValueVector second, int rows) {
    long[] a = left.sortKeys(first);
    long[] b = right.sortKeys(second);
    long[] low = rule == Rule.LEAST ? b : a;
    long[] high = rule == Rule.LEAST ? a : b;
    long[] flags = chooser.scratch(rows);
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
