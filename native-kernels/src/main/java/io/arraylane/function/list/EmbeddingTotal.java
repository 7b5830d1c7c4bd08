package io.arraylane.function.list;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.Totals;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Optional;

/** The element-wise total of vectors of one size, in double, and how many there were. */
public final class EmbeddingTotal {
  private final int size;
  // Made by the first vector, so that an empty group takes no memory.
  private double[] totals;
  private long count;

  public EmbeddingTotal(int size) {
    this.size = size;
  }

  /** Takes a vector of the right size, and skips one that holds a NULL. */
  public void add(FlatVector vector, Totals kernel) {
    if (!vector.validity().isValid(0, size)) {
      return;
    }
    double[] sums = totals();
    if (vector.values() instanceof float[] floats) {
      kernel.add(floats, vector.offset(), sums);
    } else if (vector.values() instanceof double[] doubles) {
      kernel.add(doubles, vector.offset(), sums);
    } else {
      for (int i = 0; i < size; i++) {
        sums[i] += vector.doubleAt(i);
      }
    }
    count++;
  }

  public void merge(EmbeddingTotal other, Totals kernel) {
    if (other.count > 0) {
      kernel.add(other.totals, 0, totals());
      count += other.count;
    }
  }

  /** The sum or the mean, in FLOAT or DOUBLE. Nothing if no vector was added. */
  public Optional<FlatVector> result(boolean mean, Primitive precision) {
    if (count == 0) {
      return Optional.empty();
    }
    double[] values =
        Arrays.stream(totals).map(total -> mean ? total / (double) count : total).toArray();
    if (precision == Primitive.DOUBLE) {
      return Optional.of(FlatVector.of(precision, values));
    }
    float[] floats = new float[size];
    Operand.narrow(values, floats, size);
    return Optional.of(FlatVector.of(precision, floats));
  }

  /** The count, then any totals, little-endian. Streaming checkpoints hold this form. */
  public byte[] toBytes() {
    ByteBuffer bytes =
        ByteBuffer.allocate(Long.BYTES + (count == 0 ? 0 : size * Double.BYTES))
            .order(ByteOrder.LITTLE_ENDIAN);
    bytes.putLong(count);
    if (count > 0) {
      bytes.asDoubleBuffer().put(totals);
    }
    return bytes.array();
  }

  public static EmbeddingTotal fromBytes(byte[] stored, int size) {
    ByteBuffer bytes = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN);
    EmbeddingTotal total = new EmbeddingTotal(size);
    total.count = bytes.getLong();
    if (total.count > 0) {
      if (bytes.remaining() != size * Double.BYTES) {
        throw new IllegalArgumentException(
            "A stored total has size %d, not %d".formatted(bytes.remaining() / Double.BYTES, size));
      }
      bytes.asDoubleBuffer().get(total.totals());
    }
    return total;
  }

  private double[] totals() {
    if (totals == null) {
      totals = new double[size];
    }
    return totals;
  }
}
