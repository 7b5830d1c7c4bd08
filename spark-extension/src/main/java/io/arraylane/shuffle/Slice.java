package io.arraylane.shuffle;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One of {@code parts} equal shares of the rows in the buckets {@code [fromBucket, toBucket)}.
 * Together the shares hold each of those rows once.
 */
public record Slice(int fromBucket, int toBucket, int part, int parts) implements Serializable {
  // A share of one bucket reads about so many times its own rows, if there are enough map tasks.
  private static final int MAX_READ_FACTOR = 4;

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

  /** At most so many slices, each of whole buckets. */
  public List<Slice> wholeBuckets(int count) {
    int slices = Math.min(count, buckets());
    return IntStream.range(0, slices)
        .mapToObj(
            at ->
                of(
                    fromBucket + (int) ((long) buckets() * at / slices),
                    fromBucket + (int) ((long) buckets() * (at + 1) / slices)))
        .toList();
  }

  /** The first and the last bucket of which it may hold a row. */
  public int firstTouched() {
    return fromBucket + (int) ((long) buckets() * part / parts);
  }

  public int lastTouched() {
    return fromBucket + (int) (((long) buckets() * (part + 1) - 1) / parts);
  }

  /**
   * Into how many groups of map tasks a reader divides each bucket, so that it can skip most of
   * them.
   */
  int mapGroups(int maps) {
    return Math.max(1, Math.min(maps, parts / buckets() / MAX_READ_FACTOR));
  }

  /**
   * How many times its own rows are read for each of so many shares, if so many map tasks wrote
   * them.
   */
  public double readFactor(int count, int maps) {
    long units = (long) buckets() * part(0, count).mapGroups(maps);
    // A unit that two shares divide is read by both.
    long shared = count - BigInteger.valueOf(units).gcd(BigInteger.valueOf(count)).longValue();
    return 1 + (double) shared / (double) units;
  }

  public int buckets() {
    return toBucket - fromBucket;
  }
}
