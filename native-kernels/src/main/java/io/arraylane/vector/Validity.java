package io.arraylane.vector;

import java.util.Arrays;

/**
 * One state per row: valid, NULL or failed.
 *
 * <p>A failed row is one whose evaluation raises an error. It travels as a state, not as an
 * exception, because a later CASE, WHERE or LIMIT may hide it.
 */
public final class Validity {
  // VALID and NULL are the bytes of Spark's own null flags, which are therefore shared, not copied.
  public static final byte VALID = 0;
  public static final byte NULL = 1;
  public static final byte FAILED = 2;

  public static final Validity ALL_VALID = new Validity(null, 0);

  private static final byte[] VALID_RUN = new byte[4096];

  private final byte[] states;
  private final int offset;

  private Validity(byte[] states, int offset) {
    this.states = states;
    this.offset = offset;
  }

  /** Shares {@code states}. */
  public static Validity of(byte... states) {
    return new Validity(states, 0);
  }

  /** A cheap check, which may be false although every row is valid. */
  public boolean isAllValid() {
    return states == null;
  }

  public byte state(int row) {
    return states == null ? VALID : states[offset + row];
  }

  public boolean isValid(int row) {
    return state(row) == VALID;
  }

  /** Scans the rows, unless {@link #isAllValid} settles it. */
  public boolean isValid(int from, int count) {
    if (states == null) {
      return true;
    }
    for (int done = 0; done < count; done += VALID_RUN.length) {
      int start = offset + from + done;
      int length = Math.min(VALID_RUN.length, count - done);
      if (!Arrays.equals(states, start, start + length, VALID_RUN, 0, length)) {
        return false;
      }
    }
    return true;
  }

  public boolean hasFailure(int from, int count) {
    if (isValid(from, count)) {
      return false;
    }
    int seen = 0;
    for (int i = offset + from; i < offset + from + count; i++) {
      seen |= states[i];
    }
    return (seen & FAILED) != 0;
  }

  @SuppressWarnings("ReferenceEquality") // Arrays are told apart by identity.
  boolean liesIn(Object array) {
    return states == array;
  }

  public Validity slice(int from) {
    return states == null ? this : new Validity(states, offset + from);
  }

  public void copyTo(int from, byte[] target, int at, int count) {
    if (states == null) {
      Arrays.fill(target, at, at + count, VALID);
    } else {
      System.arraycopy(states, offset + from, target, at, count);
    }
  }
}
