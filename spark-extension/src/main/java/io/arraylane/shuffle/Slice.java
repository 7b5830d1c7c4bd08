package io.arraylane.shuffle;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One of {@code parts} equal shares of the rows in the buckets {@code [fromBucket, toBucket)}.
 * Together the shares hold each of those rows once.
 */
public record Slice(int fromBucket, int toBucket, int part, int parts) implements Serializable {
  public static Slice of(int fromBucket, int toBucket) {
    return new Slice(fromBucket, toBucket, 0, 1);
  }

  /** One of so many shares of this slice's buckets. */
  public Slice part(int index, int count) {
    return new Slice(fromBucket, toBucket, index, count);
  }

  public List<Slice> split(int count) {
    return IntStream.range(0, count).mapToObj(index -> part(index, count)).toList();
  }

  public int buckets() {
    return toBucket - fromBucket;
  }
}
