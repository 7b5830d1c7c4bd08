package io.arraylane.parquet.io;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * A stretch of a byte array, read from the front, and little-endian access to such arrays. Every
 * array that holds a page has {@link #PADDING} more, so a whole word can be read at any byte.
 */
public final class Bytes {
  public static final int PADDING = 16;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] array;
  private final int end;
  private int position;

  public Bytes(byte[] array, int position, int length) {
    this.array = array;
    this.position = position;
    end = position + length;
  }

  public static int getInt(byte[] array, int at) {
    return (int) INTS.get(array, at);
  }

  public static long getLong(byte[] array, int at) {
    return (long) LONGS.get(array, at);
  }

  public static void putInt(byte[] array, int at, int value) {
    INTS.set(array, at, value);
  }

  public static void putLong(byte[] array, int at, long value) {
    LONGS.set(array, at, value);
  }

  /** At least 57 bits, from bit {@code bit} of the array. */
  public static long getBits(byte[] array, long bit) {
    return getLong(array, (int) (bit >>> 3)) >>> (bit & 7);
  }

  public static ByteBuffer view(byte[] array, int from, int length) {
    return ByteBuffer.wrap(array, from, length).order(ByteOrder.LITTLE_ENDIAN);
  }

  public byte[] array() {
    return array;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return end - position;
  }

  /** Passes over {@code length} bytes, and returns where they start. */
  public int skip(long length) {
    if (length < 0 || length > remaining()) {
      throw new ParquetDecodingException(
          "%d bytes are needed where %d are left".formatted(length, remaining()));
    }
    position += (int) length;
    return position - (int) length;
  }

  public Bytes take(int length) {
    return new Bytes(array, skip(length), length);
  }

  public int readByte() {
    return array[skip(1)] & 0xFF;
  }

  public int readInt() {
    return getInt(array, skip(Integer.BYTES));
  }

  public long readVarLong() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (next & 0x7FL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new ParquetDecodingException("a number is longer than 64 bits");
  }
}
