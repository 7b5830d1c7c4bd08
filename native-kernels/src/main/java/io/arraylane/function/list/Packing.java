package io.arraylane.function.list;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.Halves;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.VectorBuilder;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A little-endian form of numbers as bytes, named as numpy names it. */
public enum Packing {
  FLOAT64(8, Primitive.DOUBLE),
  FLOAT32(4, Primitive.FLOAT),
  FLOAT16(2, Primitive.FLOAT),
  BFLOAT16(2, Primitive.FLOAT),
  INT8(1, Primitive.BYTE),
  UINT8(1, Primitive.SHORT);

  public final int bytes;
  private final Primitive unpacked;

  Packing(int bytes, Primitive unpacked) {
    this.bytes = bytes;
    this.unpacked = unpacked;
  }

  /** An integer form drops a fraction, as a cast does. A floating one overflows to infinity. */
  private boolean holds(double value) {
    return switch (this) {
      case INT8 -> value > -129 && value < 128;
      case UINT8 -> value > -1 && value < 256;
      default -> true;
    };
  }

  /** From bytes to numbers. It fails unless the bytes are a whole number of them. */
  public record Unpack(Packing form) implements Recode.Coding {
    @Override
    public Primitive type() {
      return form.unpacked;
    }

    @Override
    public int write(FlatVector list, VectorBuilder target, Scratch scratch) {
      if (list.rows() % form.bytes != 0) {
        return -1;
      }
      int size = list.rows() / form.bytes;
      ByteBuffer in = littleEndian(list.values(), list.offset(), list.rows());
      Object out = target.reserveValues(size);
      int at = target.rows();
      switch (form) {
        case FLOAT64 -> in.asDoubleBuffer().get((double[]) out, at, size);
        case FLOAT32 -> in.asFloatBuffer().get((float[]) out, at, size);
        case INT8 -> in.get((byte[]) out, at, size);
        case UINT8 -> {
          for (int i = at; i < at + size; i++) {
            ((short[]) out)[i] = (short) (in.get() & 0xFF);
          }
        }
        case FLOAT16, BFLOAT16 -> {
          for (int i = at; i < at + size; i++) {
            short half = in.getShort();
            ((float[]) out)[i] =
                form == FLOAT16 ? Halves.fromFloat16(half) : Halves.fromBfloat16(half);
          }
        }
      }
      return size;
    }
  }

  /** From numbers to bytes. It fails unless the form {@link #holds} each. */
  public record Pack(Packing form) implements Recode.Coding {
    @Override
    public Primitive type() {
      return Primitive.BYTE;
    }

    @Override
    public int write(FlatVector list, VectorBuilder target, Scratch scratch) {
      double[] values = Operand.doubles(list, scratch);
      int size = Math.multiplyExact(list.rows(), form.bytes);
      ByteBuffer out = littleEndian(target.reserveValues(size), target.rows(), size);
      for (int i = 0; i < list.rows(); i++) {
        if (!form.holds(values[i])) {
          return -1;
        }
        switch (form) {
          case FLOAT64 -> out.putDouble(values[i]);
          case FLOAT32 -> out.putFloat((float) values[i]);
          case FLOAT16 -> out.putShort(Halves.toFloat16(values[i]));
          case BFLOAT16 -> out.putShort(Halves.toBfloat16(values[i]));
          case INT8, UINT8 -> out.put((byte) (int) values[i]);
        }
      }
      return size;
    }
  }

  private static ByteBuffer littleEndian(Object bytes, int from, int size) {
    return ByteBuffer.wrap((byte[]) bytes, from, size).order(ByteOrder.LITTLE_ENDIAN);
  }
}
