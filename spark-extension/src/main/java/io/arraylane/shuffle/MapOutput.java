package io.arraylane.shuffle;

import io.arraylane.search.Hashing;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.XXH64;

/** What one map task reports about the rows that it stored. */
public final class MapOutput implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The writer's own counts, which the driver adds up over the tasks. */
  public transient long[] counters;

  final int partition;
  transient long[] bucketRows;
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

  /** A task may fill only a few of a great many buckets, so the zeros are left out. */
  private void writeObject(ObjectOutputStream out) throws IOException {
    out.defaultWriteObject();
    for (long[] counts : List.of(counters, bucketRows)) {
      int[] used = IntStream.range(0, counts.length).filter(at -> counts[at] != 0).toArray();
      out.writeInt(counts.length);
      out.writeObject(used);
      out.writeObject(Arrays.stream(used).mapToLong(at -> counts[at]).toArray());
    }
  }

  private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
    in.defaultReadObject();
    counters = readCounts(in);
    bucketRows = readCounts(in);
  }

  private static long[] readCounts(ObjectInputStream in)
      throws IOException, ClassNotFoundException {
    long[] counts = new long[in.readInt()];
    int[] used = (int[]) in.readObject();
    long[] values = (long[]) in.readObject();
    for (int at = 0; at < used.length; at++) {
      counts[used[at]] = values[at];
    }
    return counts;
  }
}
