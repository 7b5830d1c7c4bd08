package io.arraylane.parquet.write;

import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.values.ValuesWriter;

/**
 * Encodes the values of one column chunk, a page at a time, as Spark's writer would: with a
 * dictionary until parquet-java gives that up. From there on, floating values are copied in bulk.
 */
final class ValueEncoder implements AutoCloseable {
  record Page(BytesInput bytes, Encoding encoding) {}

  private final Primitive type;
  private final ValuesWriter parquet;
  // The floating values of the current page, in the PLAIN encoding.
  private ByteBuffer plain = ByteBuffer.allocate(0);
  private boolean isFirstPage = true;
  private boolean isInBulk;

  ValueEncoder(Primitive type, ValuesWriter parquet) {
    this.type = type;
    this.parquet = parquet;
  }

  void add(FlatVector values) {
    if (type.isFloating()) {
      addFloating(values);
      return;
    }
    for (int i = 0; i < values.rows(); i++) {
      if (type == Primitive.LONG) {
        parquet.writeLong(values.longAt(i));
      } else {
        parquet.writeInteger((int) values.longAt(i));
      }
    }
  }

  private void addFloating(FlatVector values) {
    int bytes = Math.multiplyExact(values.rows(), type.bytes());
    if (plain.remaining() < bytes) {
      int capacity = Math.max(2 * plain.capacity(), Math.addExact(plain.position(), bytes));
      plain = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(plain.flip());
    }
    if (values.values() instanceof float[] floats) {
      plain.asFloatBuffer().put(floats, values.offset(), values.rows());
    } else {
      plain.asDoubleBuffer().put((double[]) values.values(), values.offset(), values.rows());
    }
    plain.position(plain.position() + bytes);
  }

  /** The values added since {@link #startPage}. The bytes are valid until its next call. */
  Page endPage() {
    isInBulk |= isFirstPage && areNearlyAllDistinct();
    isFirstPage = false;
    if (isInBulk) {
      return new Page(BytesInput.from(plain.array(), 0, plain.position()), Encoding.PLAIN);
    }
    for (int at = 0; at < plain.position(); at += type.bytes()) {
      if (type == Primitive.FLOAT) {
        parquet.writeFloat(plain.getFloat(at));
      } else {
        parquet.writeDouble(plain.getDouble(at));
      }
    }
    // It settles the encoding as it makes the bytes.
    Page page = new Page(parquet.getBytes(), parquet.getEncoding());
    isInBulk = type.isFloating() && !page.encoding().usesDictionary();
    return page;
  }

  void startPage() {
    parquet.reset();
    plain.clear();
  }

  boolean isInBulk() {
    return isInBulk;
  }

  /**
   * Whether over 7/8 of the floating values are distinct, as an embedding's are. parquet-java would
   * then build a dictionary only to drop it. Counting hashes is far cheaper, and never overcounts.
   */
  private boolean areNearlyAllDistinct() {
    int count = plain.position() / type.bytes();
    // With 8 to 16 bits for each value, at most 6% of the values share a bit with an earlier one.
    int hashBits = Math.min(30, Integer.SIZE - Integer.numberOfLeadingZeros(count) + 3);
    BitSet hashes = new BitSet(1 << hashBits);
    for (int at = 0; at < plain.position(); at += type.bytes()) {
      long bits = type == Primitive.FLOAT ? plain.getInt(at) : plain.getLong(at);
      hashes.set((int) ((bits * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - hashBits)));
    }
    return hashes.cardinality() > count - count / 8;
  }

  /** Null if no page used one. */
  DictionaryPage dictionary() {
    return parquet.toDictPageAndClose();
  }

  @Override
  public void close() {
    parquet.close();
  }
}
