package io.arraylane.join;

import io.arraylane.interop.Partitions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Fetches a side of a join if it turns out small. Spark's estimates ignore filters, so it is
 * measured.
 */
final class SmallSide {
  private static final int GROWTH = 4;

  // Not a record, which Kryo cannot send.
  private static final class Sample implements Serializable {
    private static final long serialVersionUID = 1L;

    int partition;
    long bytes;
    // Null if the partition is larger than the task was allowed to send.
    List<UnsafeRow> rows = new ArrayList<>();
  }

  private SmallSide() {}

  /** Stops soon after {@code limit} bytes have been seen, and never receives over twice that. */
  static Optional<List<UnsafeRow>> fetch(RDD<UnsafeRow> side, long limit, int parallelism) {
    if (limit < 0) {
      return Optional.empty();
    }
    List<Sample> samples = new ArrayList<>();
    long bytes = 0;
    for (long round = parallelism; samples.size() < side.getNumPartitions(); round *= GROWTH) {
      List<Integer> partitions =
          IntStream.range(samples.size(), side.getNumPartitions()).limit(round).boxed().toList();
      samples.addAll(sample(side, partitions, (limit - bytes) / partitions.size(), limit));
      bytes = samples.stream().mapToLong(each -> each.bytes).sum();
      if (bytes > limit) {
        return Optional.empty();
      }
    }
    List<Integer> unsent =
        samples.stream().filter(each -> each.rows == null).map(each -> each.partition).toList();
    samples.removeIf(each -> each.rows == null);
    samples.addAll(unsent.isEmpty() ? List.of() : sample(side, unsent, limit, limit));
    return samples.stream().anyMatch(each -> each.rows == null)
        ? Optional.empty()
        : Optional.of(
            samples.stream()
                .sorted(Comparator.<Sample>comparingInt(each -> each.partition))
                .flatMap(each -> each.rows.stream())
                .toList());
  }

  private static List<Sample> sample(
      RDD<UnsafeRow> side, List<Integer> partitions, long share, long limit) {
    return Partitions.collect(
        side,
        partitions,
        Sample.class,
        (partition, input) -> {
          Sample sample = new Sample();
          sample.partition = partition;
          while (sample.bytes <= limit && input.hasNext()) {
            UnsafeRow row = input.next();
            sample.bytes += row.getSizeInBytes();
            if (sample.bytes <= share) {
              sample.rows.add(row.copy());
            } else {
              sample.rows = null;
            }
          }
          return List.of(sample).iterator();
        });
  }
}
