package io.arraylane.function.value;

import io.arraylane.shim.HeapArrays;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * Knows which of Spark's columns can be read in place, for batches and for rows alike. Not for use
 * by two threads.
 */
public final class ColumnView {
  private final Primitive leaf;

  // Rows ask for the same column again and again, and should not allocate a vector each time.
  private FlatVector last;

  /** For columns of {@code leaf}, or of lists of it. */
  public ColumnView(Primitive leaf) {
    this.leaf = leaf;
  }

  /** The whole column, sharing its memory, or null if its values must be copied. */
  @SuppressWarnings("ReferenceEquality") // Arrays are told apart by identity.
  public ValueVector of(ColumnVector column) {
    if (column instanceof CoreBacked core) {
      return core.vector();
    }
    Object values = HeapArrays.values(column, leaf);
    if (values == null) {
      return null;
    }
    if (last == null || last.values() != values) {
      last = FlatVector.of(leaf, values);
    }
    return column.hasNull() ? last.withValidity(Validity.of(HeapArrays.nulls(column))) : last;
  }
}
