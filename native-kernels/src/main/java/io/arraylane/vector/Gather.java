package io.arraylane.vector;

import java.util.Arrays;

/** Picks rows of a vector. Lists become views, so their elements are never copied. */
public final class Gather {
  /** Position {@code -s} gives a row in state s of {@link Validity}, and this one a NULL. */
  public static final int NULL_POSITION = -Validity.NULL;

  private Gather() {}

  public static ValueVector take(ValueVector source, PiecewiseSequence sequence, Scratch scratch) {
    if (!sequence.isUnbroken()) {
      return take(source, sequence.toArray(scratch), sequence.count(), scratch);
    }
    int first = sequence.starts()[0];
    return sequence.step() == 0
        ? ConstantVector.repeat(source, first, sequence.count())
        : source.slice(first, sequence.count());
  }

  public static ValueVector take(ValueVector source, Selection selection, Scratch scratch) {
    if (selection.isRange() || source instanceof ConstantVector) {
      return source.slice(selection.isRange() ? selection.position(0) : 0, selection.count());
    }
    int[] positions = scratch.ints(selection.count());
    for (int i = 0; i < selection.count(); i++) {
      positions[i] = selection.position(i);
    }
    return take(source, positions, selection.count(), scratch);
  }

  /** The same rows in a layout other than constant. */
  public static ValueVector expand(ValueVector source, Scratch scratch) {
    if (!(source instanceof ConstantVector constant)) {
      return source;
    }
    int[] positions = scratch.ints(source.rows());
    Arrays.fill(positions, 0, source.rows(), 0);
    return take(constant.value(), positions, source.rows(), scratch);
  }

  /** May overwrite {@code positions}. */
  public static ValueVector take(ValueVector source, int[] positions, int count, Scratch scratch) {
    if (source instanceof ConstantVector constant) {
      for (int i = 0; i < count; i++) {
        positions[i] = Math.min(positions[i], 0);
      }
      return take(constant.value(), positions, count, scratch);
    }
    if (source instanceof FlatVector flat) {
      Validity validity = takeStates(flat.validity(), positions, count, scratch);
      Object out = scratch.array(flat.type(), count);
      if (flat.rows() > 0) {
        takeValues(flat.values(), flat.offset(), positions, out, count);
      }
      return new FlatVector(flat.type(), out, 0, count, validity);
    }
    SequenceVector lists = (SequenceVector) source;
    Validity validity = takeStates(lists.validity(), positions, count, scratch);
    int[] viewStarts = scratch.ints(count);
    int[] viewSizes = scratch.ints(count);
    for (int i = 0; i < count; i++) {
      if (validity.isValid(i)) {
        viewStarts[i] = lists.start(positions[i]);
        viewSizes[i] = lists.size(positions[i]);
      }
    }
    return new ListViewVector(lists.elements(), viewStarts, viewSizes, 0, count, validity);
  }

  /** Also turns each negative position into 0, which is safe to read. */
  private static Validity takeStates(Validity source, int[] positions, int count, Scratch scratch) {
    int signs = 0;
    for (int i = 0; i < count; i++) {
      signs |= positions[i];
    }
    if (signs >= 0 && source.isAllValid()) {
      return Validity.ALL_VALID;
    }
    byte[] out = scratch.bytes(count);
    int seen = 0;
    for (int i = 0; i < count; i++) {
      out[i] = positions[i] < 0 ? (byte) -positions[i] : source.state(positions[i]);
      positions[i] = Math.max(positions[i], 0);
      seen |= out[i];
    }
    return seen == Validity.VALID ? Validity.ALL_VALID : Validity.of(out);
  }

  private static void takeValues(Object source, int from, int[] at, Object target, int count) {
    if (source instanceof float[] in && target instanceof float[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = in[from + at[i]];
      }
    } else if (source instanceof double[] in && target instanceof double[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = in[from + at[i]];
      }
    } else if (source instanceof int[] in && target instanceof int[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = in[from + at[i]];
      }
    } else if (source instanceof long[] in && target instanceof long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = in[from + at[i]];
      }
    } else if (source instanceof short[] in && target instanceof short[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = in[from + at[i]];
      }
    } else if (source instanceof byte[] in && target instanceof byte[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = in[from + at[i]];
      }
    }
  }
}
