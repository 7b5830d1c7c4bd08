package io.arraylane.shuffle;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.util.AccumulatorV2;

/**
 * Takes a task's {@link MapOutput} to the driver, and adds it to the totals there. A task that ran
 * twice is counted once, and its later checksum stands, as Spark keeps the later output.
 */
final class MapOutputTotals extends AccumulatorV2<MapOutput, MapOutput> {
  private static final long serialVersionUID = 1L;

  // In a task, its own output. On the driver, the sum of all.
  private MapOutput output;
  private final transient Map<Integer, Long> checksums = new HashMap<>();

  @Override
  public boolean isZero() {
    return output == null;
  }

  @Override
  public MapOutputTotals copy() {
    MapOutputTotals copy = new MapOutputTotals();
    copy.output = output;
    return copy;
  }

  @Override
  public void reset() {
    output = null;
  }

  @Override
  public void add(MapOutput own) {
    output = own;
  }

  @Override
  public synchronized void merge(AccumulatorV2<MapOutput, MapOutput> task) {
    MapOutput more = task.value();
    if (more == null || checksums.put(more.partition, more.checksum) != null) {
      return;
    } else if (output == null) {
      output = more;
      return;
    }
    output.bytes += more.bytes;
    Arrays.setAll(output.bucketRows, at -> output.bucketRows[at] + more.bucketRows[at]);
    Arrays.setAll(output.counters, at -> output.counters[at] + more.counters[at]);
  }

  @Override
  public synchronized MapOutput value() {
    return output;
  }

  /** Sorted. */
  synchronized long[] checksums() {
    return checksums.values().stream().mapToLong(Long::longValue).sorted().toArray();
  }
}
