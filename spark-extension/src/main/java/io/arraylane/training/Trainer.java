package io.arraylane.training;

import io.arraylane.cluster.CentroidFinder;
import io.arraylane.cluster.ClusterSums;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.kernel.Kernels;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.StorageLevel;

/**
 * Lloyd's algorithm over the points of a {@link Space}, which stay on the executors. Each step is a
 * job that sends out the centroids and gets back their sums, added in a fixed order.
 */
public final class Trainer implements AutoCloseable {
  // So many tasks' sums are added in one place.
  private static final int FAN_IN = 8;

  private final JavaRDD<float[][]> batches;
  private final boolean isSpherical;
  private final Kernels kernels;

  public Trainer(RDD<float[]> points, boolean isSpherical, Kernels kernels) {
    this.isSpherical = isSpherical;
    this.kernels = kernels;
    batches =
        Partitions.map(
                points,
                float[][].class,
                (partition, input) ->
                    Iterators.each(
                        Iterators.grouped(input, CentroidFinder.BATCH),
                        batch -> batch.toArray(float[][]::new)))
            .toJavaRDD();
  }

  /** Keeps the points in memory or on disk until {@link #close}, for many steps. */
  public Trainer caching() {
    batches.persist(StorageLevel.MEMORY_AND_DISK());
    return this;
  }

  /** Centroids, and what the points added to the ones before them. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Trained(float[][] centroids, ClusterSums sums) {}

  /** At most so many steps, and at least one. It stops once inertia falls by under a share. */
  public Trained train(float[][] seeds, int iterations, double leastGain, IntConsumer beforeStep) {
    beforeStep.accept(1);
    Trained state = step(seeds);
    for (int iteration = 1; iteration < iterations; iteration++) {
      beforeStep.accept(iteration + 1);
      double before = state.sums().inertia();
      state = step(state.centroids());
      if (state.sums().inertia() >= before * (1 - leastGain)) {
        break;
      }
    }
    return state;
  }

  private Trained step(float[][] centroids) {
    ClusterSums sums = sums(centroids);
    return new Trained(sums.centroids(centroids, isSpherical), sums);
  }

  /** What all the points add to these centroids. */
  public ClusterSums sums(float[][] centroids) {
    Kernels chosen = kernels;
    Broadcast<float[][]> shared =
        JavaSparkContext.fromSparkContext(batches.context()).broadcast(centroids);
    RDD<ClusterSums> parts =
        Partitions.map(
            batches.rdd(),
            ClusterSums.class,
            (partition, input) -> {
              ClusterSums sums = new ClusterSums(shared.value().length);
              CentroidFinder finder = new CentroidFinder(shared.value(), false, chosen);
              input.forEachRemaining(
                  batch -> sums.add(Arrays.asList(batch), shared.value(), finder, chosen));
              return List.of(sums).iterator();
            });
    ClusterSums total =
        Partitions.reduceInOrder(parts, FAN_IN, (one, other) -> one.merge(other, chosen))
            .orElseGet(() -> new ClusterSums(centroids.length));
    shared.destroy();
    return total;
  }

  @Override
  public void close() {
    batches.unpersist(false);
  }
}
