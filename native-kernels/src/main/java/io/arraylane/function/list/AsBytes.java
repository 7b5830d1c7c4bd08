package io.arraylane.function.list;

import io.arraylane.eval.Operand;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.VectorBuilder;

/** Integers that are signed or unsigned bytes, as bytes. Any other fails. */
public record AsBytes() implements Recode.Coding {

  @Override
  public Primitive type() {
    return Primitive.BYTE;
  }

  @Override
  public int write(FlatVector list, VectorBuilder target, Scratch scratch) {
    long[] values = Operand.longs(list, scratch);
    byte[] out = (byte[]) target.reserveValues(list.rows());
    for (int i = 0; i < list.rows(); i++) {
      if (values[i] < Byte.MIN_VALUE || values[i] > 255) {
        return -1;
      }
      out[target.rows() + i] = (byte) values[i];
    }
    return list.rows();
  }
}
