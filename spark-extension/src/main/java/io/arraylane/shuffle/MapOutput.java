package io.arraylane.shuffle;

import io.arraylane.search.Hashing;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/** What one map task reports about the rows that it stored. */
public final class MapOutput implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The writer's own counts, which the driver adds up over the tasks. */
  public final long[] counters;

  final int partition;
  final long[] bucketRows;
  long bytes;
  long checksum;

  MapOutput(int partition, int buckets, int counterCount) {
    this.partition = partition;
    bucketRows = new long[buckets];
    counters = new long[counterCount];
    checksum = Hashing.mix(partition);
  }

  /** Notes a row that any retry of this task must note too, though not in the same order. */
  public void addToChecksum(UnsafeRow row) {
    checksum +=
        XXH64.hashUnsafeBytes(row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes(), 0);
  }

  public void addToChecksum(long value) {
    checksum += Hashing.mix(value);
  }
}
