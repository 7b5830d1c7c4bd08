package io.arraylane.function.list;

import io.arraylane.eval.Operand;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.VectorBuilder;

/** A bit for each element above 0. The first is a byte's highest, and zeros fill the last byte. */
public record SignBits() implements Recode.Coding {
  @Override
  public Primitive type() {
    return Primitive.BYTE;
  }

  @Override
  public int write(FlatVector list, VectorBuilder target, Scratch scratch) {
    double[] values = Operand.doubles(list, scratch);
    int size = (list.rows() + Byte.SIZE - 1) / Byte.SIZE;
    byte[] out = (byte[]) target.reserveValues(size);
    for (int at = 0; at < size; at++) {
      int bits = 0;
      for (int i = at * Byte.SIZE; i < (at + 1) * Byte.SIZE; i++) {
        // Signs are random, so a branch on them would be mispredicted. Above infinity lies NaN.
        long raw = i < list.rows() ? Double.doubleToRawLongBits(values[i]) : 0;
        bits = bits << 1 | (int) ((-raw & ~raw & (raw - 0x7FF0000000000001L)) >>> 63);
      }
      out[target.rows() + at] = (byte) bits;
    }
    return size;
  }
}
