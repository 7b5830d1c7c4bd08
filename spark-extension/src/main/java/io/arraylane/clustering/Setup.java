package io.arraylane.clustering;

import io.arraylane.cluster.Vectors;
import io.arraylane.interop.Errors;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.KMeans;
import io.arraylane.shuffle.Cluster;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.io.Serializable;

/**
 * What the driver and the tasks of one run of k-means all need to know.
 *
 * @param precision FLOAT or DOUBLE, for the rows and the centroids alike
 * @param size how many elements each vector has
 */
record Setup(
    KMeans.Options options, Primitive precision, int size, Kernels kernels, Cluster cluster)
    implements Serializable {
  // What a task holds for a row beside its elements: its id, its search state and its result.
  private static final int ROW_OVERHEAD = 256;

  // A sample may always have so many elements, as they cost less than starting its job does.
  private static final int CHEAP_ELEMENTS = 1 << 21;

  int k() {
    return options.k();
  }

  /** The memory that so many rows take in a task. */
  double bytes(double rows) {
    return rows * ((double) size * precision.bytes() + ROW_OVERHEAD);
  }

  long rowsPerBlock() {
    return Math.max(1, (long) ((double) cluster.blockBytes() / bytes(1)));
  }

  long cheapRows() {
    return CHEAP_ELEMENTS / size;
  }

  FlatVector centroid(FlatVector mean) {
    return options.isSpherical() ? Vectors.normalized(mean, kernels) : mean;
  }

  static RuntimeException error(String message, Object... details) {
    return Errors.atRuntime("kmeans: " + message.formatted(details));
  }
}
