package io.arraylane.shuffle;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Rdds;
import io.arraylane.interop.ShuffleFiles;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.search.Hashing;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;

/**
 * Rows in numbered buckets of Spark's shuffle, which any task may read any number of times. Spark
 * computes them once, and again only what a lost executor held. A row has at least two columns, and
 * the first is its id: a BIGINT that is never NULL.
 *
 * <p>A map task that runs again may give other rows, and Spark does not always rerun what was
 * derived from the first ones. So each map task ends what it wrote to a bucket with its checksum,
 * and a reader fails with {@link InputChangedException} if that is not the one which the driver
 * saw.
 */
public final class StoredRows implements Serializable {
  private static final long serialVersionUID = 1L;

  /** The column of a row's id. */
  public static final int ID = 0;

  /** Beyond about so many blocks, one for each map task and bucket, a shuffle gets slow. */
  static final long MAX_BLOCKS = 1 << 20;

  /** What a map task stores. It adds to the output's checksum whatever a retry must repeat. */
  public interface Writer<T> extends Serializable {
    Iterator<Entry> write(int partition, Iterator<T> input, MapOutput output);
  }

  /** What a task makes of its item. */
  public interface Task<I, O> extends Serializable {
    Iterator<O> run(I item);
  }

  private final ShuffleFiles files;
  private final int maps;
  private final int buckets;
  private final long[] checksums;
  private final transient MapOutput totals;

  private StoredRows(ShuffleFiles files, int maps, MapOutput totals, long[] checksums) {
    this.files = files;
    this.maps = maps;
    this.totals = totals;
    this.checksums = checksums;
    buckets = totals.bucketRows.length;
  }

  /** Runs a job, and returns when the rows are stored. */
  public static <T> StoredRows write(
      RDD<T> input, int columns, int buckets, int counters, Writer<T> writer) {
    MapOutputTotals totals = new MapOutputTotals();
    input.context().register(totals);
    boolean isSmall = (long) input.getNumPartitions() * buckets <= MAX_BLOCKS;
    RDD<Entry> entries =
        Partitions.map(
            input,
            Entry.class,
            (partition, items) -> {
              MapOutput output = new MapOutput(partition, buckets, counters);
              totals.add(output);
              return Iterators.concat(
                  Iterators.each(
                      writer.write(partition, items, output), entry -> count(entry, output)),
                  () -> trailers(output, columns, isSmall));
            });
    ShuffleFiles files = new ShuffleFiles(entries, columns, buckets);
    files.write();
    return new StoredRows(
        files,
        input.getNumPartitions(),
        totals.isZero() ? new MapOutput(0, buckets, counters) : totals.value(),
        totals.checksums());
  }

  private static Entry count(Entry entry, MapOutput output) {
    output.bucketRows[entry.bucket()]++;
    output.bytes += entry.row().getSizeInBytes();
    return entry;
  }

  /**
   * Rows without an id, whose second column is the checksum. In a large shuffle, empty buckets get
   * none.
   */
  private static Iterator<Entry> trailers(MapOutput output, int columns, boolean toEveryBucket) {
    UnsafeRowWriter writer = new UnsafeRowWriter(columns);
    writer.resetRowWriter();
    writer.setNullAt(ID);
    writer.write(1, output.checksum);
    return IntStream.range(0, output.bucketRows.length)
        .filter(bucket -> toEveryBucket || output.bucketRows[bucket] > 0)
        .mapToObj(bucket -> new Entry(bucket, writer.getRow()))
        .iterator();
  }

  /**
   * A task for each item, which may read any of the stored rows. There is at least one of those.
   */
  public static <I extends Serializable, O> RDD<O> tasks(
      List<I> items, List<StoredRows> stored, Class<O> output, Task<I, O> task) {
    return Partitions.map(
        reading(Rdds.ofEach(stored.get(0).context(), items), stored),
        output,
        (partition, item) -> task.run(item.next()));
  }

  /** The same partitions, whose tasks may also read the stored rows. */
  public static <T> RDD<T> reading(RDD<T> input, List<StoredRows> stored) {
    return Rdds.reading(input, stored.stream().map(each -> each.files).toList());
  }

  /** All the rows, in a task for each slice. */
  public RDD<UnsafeRow> scan(List<Slice> slices) {
    return tasks(slices, List.of(this), UnsafeRow.class, this::open);
  }

  /** All the rows, in tasks of about equal size that suit the cluster. */
  public RDD<UnsafeRow> scan(Cluster cluster) {
    return scan(slices(all(), cluster.tasksFor((double) bytes())));
  }

  /**
   * About so many slices of these buckets, with about as many rows each, however uneven the buckets
   * are.
   */
  public List<Slice> slices(Slice range, int count) {
    long target = Math.max(1, (rows(range) + count - 1) / count);
    long largest =
        Arrays.stream(totals.bucketRows, range.fromBucket(), range.toBucket()).max().orElse(0);
    if (largest * range.buckets() <= 2 * rows(range)) {
      return range.split(count);
    }
    List<Slice> slices = new ArrayList<>();
    for (int from = range.fromBucket(), to; from < range.toBucket(); from = to) {
      long rows = totals.bucketRows[from];
      for (to = from + 1; to < range.toBucket() && rows + totals.bucketRows[to] <= target; to++) {
        rows += totals.bucketRows[to];
      }
      slices.addAll(Slice.of(from, to).split((int) Math.max(1, (rows + target - 1) / target)));
    }
    return slices;
  }

  public Slice all() {
    return Slice.of(0, buckets);
  }

  public int buckets() {
    return buckets;
  }

  /** How many map tasks wrote the rows. */
  public int partitions() {
    return maps;
  }

  /** On the driver, as are the counts below. */
  public SparkContext context() {
    return files.context();
  }

  public long rows() {
    return rows(all());
  }

  /** Exact for whole buckets. */
  public long rows(Slice slice) {
    return Arrays.stream(totals.bucketRows, slice.fromBucket(), slice.toBucket()).sum()
        / slice.parts();
  }

  public long[] bucketRows() {
    return totals.bucketRows.clone();
  }

  /** Before compression. */
  public long bytes() {
    return totals.bytes;
  }

  /** The sums of the tasks' {@link MapOutput#counters}. */
  public long[] counters() {
    return totals.counters.clone();
  }

  /**
   * In a task that was made to read these rows. They come in no fixed order, and each lasts until
   * the next. They are known to be the right version only once the last has been read.
   */
  public Iterator<UnsafeRow> open(Slice slice) {
    if (maps == 0) {
      return Collections.emptyIterator();
    }
    // A bucket counts as a unit for each group of map tasks. Each row has a place within its unit,
    // by a hash of its id, so that a slice can start and end anywhere.
    int groups = slice.mapGroups(maps);
    double units = (double) slice.buckets() * groups;
    double from = units * slice.part() / slice.parts();
    double to = units * (slice.part() + 1) / slice.parts();
    List<Supplier<Iterator<UnsafeRow>>> reads = new ArrayList<>();
    for (int unit = (int) from; unit < to; unit++) {
      int bucket = slice.fromBucket() + unit / groups;
      if (groups == 1 && unit >= from && unit + 1 <= to) {
        int whole = (int) to - unit;
        reads.add(() -> read(0, maps, bucket, bucket + whole));
        unit += whole - 1;
      } else {
        int start = unit;
        reads.add(
            () ->
                Iterators.filter(
                    readGroup(bucket, start % groups, groups),
                    row -> {
                      double place = Hashing.fraction(~row.getLong(ID));
                      return place >= from - start && place < to - start;
                    }));
      }
    }
    return Iterators.flatten(reads.iterator(), Supplier::get);
  }

  /** Every n-th map task, since neighbouring ones often hold the same keys. */
  private Iterator<UnsafeRow> readGroup(int bucket, int group, int groups) {
    return groups == 1
        ? read(0, maps, bucket, bucket + 1)
        : Iterators.flatten(
            IntStream.iterate(group, map -> map < maps, map -> map + groups).iterator(),
            map -> read(map, map + 1, bucket, bucket + 1));
  }

  private Iterator<UnsafeRow> read(int fromMap, int toMap, int fromBucket, int toBucket) {
    return Iterators.filter(
        files.read(fromMap, toMap, fromBucket, toBucket),
        row -> {
          if (row.isNullAt(ID) && Arrays.binarySearch(checksums, row.getLong(1)) < 0) {
            throw new InputChangedException();
          }
          return !row.isNullAt(ID);
        });
  }
}
