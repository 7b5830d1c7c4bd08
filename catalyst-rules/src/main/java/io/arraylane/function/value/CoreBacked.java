package io.arraylane.function.value;

import io.arraylane.vector.ValueVector;

/** A Spark column that is a view of a core vector, which kernels read in place. */
public interface CoreBacked {
  ValueVector vector();
}
