package io.arraylane.join.run;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.join.plan.RowGroup;
import io.arraylane.join.plan.SideSize;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;

/**
 * One side of a join in the shuffle, and what was measured as it was written. Rows of one key share
 * a bucket. Without keys, rows are spread evenly, so that each bucket is a fair sample.
 */
public record StoredSide(JoinSide side, StoredRows rows) implements Serializable {
  private static final int PAYLOAD_BYTES = 0;
  private static final int EMBEDDINGS = 1;
  private static final int ELEMENTS = 2;

  // The other counters are a count sketch of the keys: each key adds 1 or -1 to one of them. The
  // products of two sides' counters add up to about the number of pairs with equal keys.
  private static final int SKETCH = 3;
  private static final int MIN_SKETCH_COUNTERS = 4096;

  /** Computes the child, once. */
  public static StoredSide write(JoinChild child, int buckets) {
    JoinSide side = child.side();
    RDD<UnsafeRow> rows =
        Partitions.map(
            child.rows(),
            UnsafeRow.class,
            (partition, input) -> Iterators.each(input, side.toStored()::apply));
    return new StoredSide(
        side,
        StoredInput.write(
            child.plan(),
            rows,
            side.columns(),
            buckets,
            counters(side, buckets),
            new Measurer(side, buckets)));
  }

  /** Stores some of its rows, under the same ids and in the same buckets. */
  public StoredSide subset(RDD<UnsafeRow> some) {
    int buckets = rows.buckets();
    Measurer measurer = new Measurer(side, buckets);
    return new StoredSide(
        side,
        StoredRows.write(
            some,
            side.columns(),
            buckets,
            counters(side, buckets),
            (partition, input, output) ->
                Iterators.each(
                    input,
                    row -> {
                      measurer.inspect(row, output.counters);
                      output.addToChecksum(JoinSide.id(row));
                      return new Entry(StoredInput.bucketOf(JoinSide.id(row), buckets), row);
                    })));
  }

  private static int counters(JoinSide side, int buckets) {
    return SKETCH + (side.isKeyed() ? (MIN_SKETCH_COUNTERS + buckets - 1) / buckets * buckets : 0);
  }

  private static final class Measurer implements StoredInput.Inspector {
    private static final long serialVersionUID = 1L;

    private final JoinSide side;
    private final int buckets;
    private transient Function<InternalRow, ArrayData> embeddings;

    Measurer(JoinSide side, int buckets) {
      this.side = side;
      this.buckets = buckets;
    }

    @Override
    public int inspect(UnsafeRow row, long[] counters) {
      if (embeddings == null) {
        embeddings = side.embeddings();
      }
      ArrayData embedding = embeddings.apply(row);
      counters[PAYLOAD_BYTES] += side.payload(row).getSizeInBytes();
      counters[EMBEDDINGS] += embedding == null ? 0 : 1;
      counters[ELEMENTS] += embedding == null ? 0 : embedding.numElements();
      UnsafeRow key = side.key(row);
      if (key == null) {
        return -1;
      }
      int counter = Hashing.part(key.hashCode(), counters.length - SKETCH);
      counters[SKETCH + counter] += Hashing.fraction(key.hashCode()) < 0.5 ? 1 : -1;
      return counter % buckets;
    }
  }

  /** On the driver, as are the methods below. */
  public SideSize size() {
    long[] counters = rows.counters();
    double count = (double) Math.max(1, rows.rows());
    return new SideSize(
        rows.rows(),
        (int) (counters[ELEMENTS] / Math.max(1, counters[EMBEDDINGS])),
        (double) rows.bytes() / count,
        (double) counters[PAYLOAD_BYTES] / count,
        rows.buckets(),
        rows.partitions());
  }

  /** With keys, a group for each bucket. Without, one group of all the rows. */
  public List<RowGroup> groupsWith(StoredSide right) {
    if (!side.isKeyed()) {
      return List.of(RowGroup.ofAll(size(), right.size()));
    }
    long[] leftSketch = rows.counters();
    long[] rightSketch = right.rows.counters();
    double[] pairs = new double[rows.buckets()];
    for (int counter = SKETCH; counter < leftSketch.length; counter++) {
      pairs[(counter - SKETCH) % pairs.length] +=
          (double) leftSketch[counter] * (double) rightSketch[counter];
    }
    return IntStream.range(0, pairs.length)
        .mapToObj(bucket -> Slice.of(bucket, bucket + 1))
        .map(
            each ->
                new RowGroup(
                    each,
                    each,
                    rows.rows(each),
                    right.rows.rows(each),
                    Math.max(0, pairs[each.fromBucket()])))
        .toList();
  }

  /** The bucket of a key's rows. */
  public int bucketOf(UnsafeRow key) {
    return Hashing.part(key.hashCode(), counters(side, rows.buckets()) - SKETCH) % rows.buckets();
  }

  /** The buckets from which to draw a fair sample of this share of the rows. */
  public Slice fairBuckets(double share) {
    int buckets = rows.buckets();
    // Without keys, a few are enough. The last ones, since centroids are trained on the first.
    int read = side.isKeyed() ? buckets : (int) Math.min(buckets, Math.ceil(share * buckets));
    return Slice.of(buckets - Math.max(1, read), buckets);
  }

  /** About so many rows, chosen by their ids alone. */
  public RDD<UnsafeRow> sample(double count, Cluster cluster) {
    double share = Math.min(1, count / (double) Math.max(1, rows.rows()));
    int buckets = rows.buckets();
    Slice range = fairBuckets(share);
    double shareOfRange = share * buckets / range.buckets();
    int tasks = cluster.tasksFor((double) rows.bytes() * range.buckets() / buckets);
    return Partitions.map(
        rows.scan(rows.slices(range, tasks)),
        UnsafeRow.class,
        (partition, input) ->
            Iterators.filter(input, row -> Hashing.fraction(JoinSide.id(row)) < shareOfRange));
  }

  /** Brings rows of this side to the driver, in a random order that follows from their ids. */
  public List<UnsafeRow> collect(RDD<UnsafeRow> some) {
    return Partitions.collect(
            Partitions.map(
                some,
                UnsafeRow.class,
                (partition, input) -> Iterators.each(input, UnsafeRow::copy)))
        .stream()
        .sorted(Comparator.comparingLong(row -> Hashing.mix(Hashing.mix(JoinSide.id(row)))))
        .toList();
  }
}
