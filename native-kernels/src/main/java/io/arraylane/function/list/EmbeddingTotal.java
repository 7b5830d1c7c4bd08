package io.arraylane.function.list;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.Totals;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;

/** The element-wise total of vectors of one size, in double, and how many there were. */
public final class EmbeddingTotal {
  // Made by the first vector, which sets the size. An empty group takes no memory.
  private double[] totals;
  private long count;

  public boolean isEmpty() {
    return count == 0;
  }

  /** The size of the vectors, if there were any. */
  public int size() {
    return totals.length;
  }

  /** Skips a vector that holds a NULL. False if it has another size than those before it. */
  public boolean add(FlatVector vector, int size, Totals kernel) {
    if (!vector.validity().isValid(0, size)) {
      return true;
    } else if (!takes(size)) {
      return false;
    }
    if (vector.values() instanceof float[] floats) {
      kernel.add(floats, vector.offset(), totals);
    } else if (vector.values() instanceof double[] doubles) {
      kernel.add(doubles, vector.offset(), totals);
    } else {
      for (int i = 0; i < size; i++) {
        totals[i] += vector.doubleAt(i);
      }
    }
    count++;
    return true;
  }

  /** False if the two have different sizes. */
  public boolean merge(EmbeddingTotal other, Totals kernel) {
    if (other.isEmpty()) {
      return true;
    } else if (!takes(other.size())) {
      return false;
    }
    kernel.add(other.totals, 0, totals);
    count += other.count;
    return true;
  }

  /** The sum or the mean, in FLOAT or DOUBLE. Nothing if no vector was added. */
  public Optional<FlatVector> result(boolean mean, Primitive precision) {
    if (count == 0) {
      return Optional.empty();
    }
    double divisor = mean ? (double) count : 1;
    double[] values = new double[size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = totals[i] / divisor;
    }
    if (precision == Primitive.DOUBLE) {
      return Optional.of(FlatVector.of(precision, values));
    }
    float[] floats = new float[size()];
    Operand.narrow(values, floats, size());
    return Optional.of(FlatVector.of(precision, floats));
  }

  /** The count, then any totals, little-endian. Streaming checkpoints hold this form. */
  public byte[] toBytes() {
    ByteBuffer bytes =
        ByteBuffer.allocate(Long.BYTES + (count == 0 ? 0 : size() * Double.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(count);
    if (count > 0) {
      bytes.asDoubleBuffer().put(totals);
    }
    return bytes.array();
  }

  public static EmbeddingTotal fromBytes(byte[] stored) {
    ByteBuffer bytes = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    EmbeddingTotal total = new EmbeddingTotal();
    total.count = bytes.getLong();
    if (total.count > 0) {
      total.totals = new double[bytes.remaining() / Double.BYTES];
      bytes.asDoubleBuffer().get(total.totals);
    }
    return total;
  }

  private boolean takes(int size) {
    if (totals == null) {
      totals = new double[size];
    }
    return totals.length == size;
  }
}
