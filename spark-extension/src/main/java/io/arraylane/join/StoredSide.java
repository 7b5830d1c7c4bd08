package io.arraylane.join;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shelf;
import io.arraylane.search.Hashing;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.util.CollectionAccumulator;

/**
 * A side that has been computed, once, onto a shelf, and measured on the way.
 *
 * @param size the mean number of elements in its embeddings
 */
record StoredSide(JoinSide side, Shelf shelf, long rows, long bytes, long payloadBytes, int size)
    implements Serializable {
  /** The side, and the share of its bytes that each bucket holds. Only the driver needs those. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Filled(StoredSide stored, double[] shares) {}

  /** The most that a sample brings to the driver. */
  static final long SAMPLE_BYTES = 16 << 20;

  private static final class Measures implements Serializable {
    private static final long serialVersionUID = 1L;

    int partition;
    long rows;
    long bytes;
    long payloadBytes;
    long embeddings;
    long elements;
  }

  /** What a task makes of one block's rows. */
  interface Work<T> extends Serializable {
    Iterator<T> apply(Iterator<UnsafeRow> rows);
  }

  static Filled of(JoinChild child, int buckets) {
    return of(child.rows, child.side, buckets);
  }

  static Filled of(RDD<InternalRow> computed, JoinSide side, int buckets) {
    int partitions = computed.getNumPartitions();
    boolean sorts = Partitions.isUnordered(computed);
    RDD<UnsafeRow> rows =
        Partitions.map(
            computed,
            UnsafeRow.class,
            (partition, input) -> {
              Iterator<UnsafeRow> copies = Iterators.each(input, side.toStored()::apply);
              // A retried task must give each row the number that it had.
              Iterator<UnsafeRow> inOrder =
                  sorts ? RowSorter.byContent(copies, side.columns()) : copies;
              return Numbering.inTurn(inOrder, side, partition, partitions, buckets);
            });
    return store(rows, side, buckets);
  }

  private static Filled store(RDD<UnsafeRow> rows, JoinSide side, int buckets) {
    CollectionAccumulator<Measures> measured = rows.context().collectionAccumulator();
    Shelf shelf =
        Shelf.of(
            Partitions.map(
                rows,
                UnsafeRow.class,
                (partition, input) -> measuring(input, side, partition, measured)),
            side.columns(),
            buckets,
            row -> Numbering.bucket(row.getLong(JoinSide.NUMBER), buckets));
    double[] shares = shares(shelf.fill());
    // A task that ran twice has reported twice.
    Collection<Measures> all =
        measured.value().stream()
            .collect(
                Collectors.toMap(each -> each.partition, each -> each, (first, again) -> first))
            .values();
    return new Filled(
        new StoredSide(
            side,
            shelf,
            all.stream().mapToLong(each -> each.rows).sum(),
            all.stream().mapToLong(each -> each.bytes).sum(),
            all.stream().mapToLong(each -> each.payloadBytes).sum(),
            (int)
                (all.stream().mapToLong(each -> each.elements).sum()
                    / Math.max(1, all.stream().mapToLong(each -> each.embeddings).sum()))),
        shares);
  }

  private static Iterator<UnsafeRow> measuring(
      Iterator<UnsafeRow> rows,
      JoinSide side,
      int partition,
      CollectionAccumulator<Measures> measured) {
    Measures measures = new Measures();
    measures.partition = partition;
    measured.add(measures);
    Function<InternalRow, ArrayData> embeddings = side.embeddings();
    return Iterators.each(
        rows,
        row -> {
          ArrayData embedding = embeddings.apply(row);
          measures.rows++;
          measures.bytes += row.getSizeInBytes();
          measures.payloadBytes += side.payload(row).getSizeInBytes();
          measures.embeddings += embedding == null ? 0 : 1;
          measures.elements += embedding == null ? 0 : embedding.numElements();
          return row;
        });
  }

  private static double[] shares(long[] bytes) {
    double total = (double) Math.max(1, Arrays.stream(bytes).sum());
    return Arrays.stream(bytes).mapToDouble(each -> (double) each / total).toArray();
  }

  int buckets() {
    return shelf.buckets();
  }

  /** How many of its rows take so many bytes. */
  double rowsIn(long room) {
    return (double) room / (double) Math.max(1, bytes) * (double) rows;
  }

  /** Blocks for a plain pass over the rows. */
  List<Block> blocks(Capacity capacity) {
    return Block.evenly(
        buckets(),
        Math.min(buckets(), Math.max(capacity.cores(), capacity.blocksFor((double) bytes))));
  }

  <T> RDD<T> each(Capacity capacity, Class<T> output, Work<T> work) {
    List<Block> blocks = blocks(capacity);
    return Shelf.tasks(
        blocks.size(), List.of(shelf), output, task -> work.apply(blocks.get(task).open(shelf)));
  }

  /** The same rows in more buckets, for a side that turned out larger than it seemed. */
  Filled dealtAgain(int buckets) {
    RDD<UnsafeRow> again =
        Shelf.tasks(
            buckets(),
            List.of(shelf),
            UnsafeRow.class,
            bucket ->
                Iterators.each(
                    shelf.open(bucket, bucket + 1),
                    row ->
                        Numbering.numbered(
                            row, side, row.getLong(JoinSide.NUMBER) / buckets(), buckets)));
    return store(again, side, buckets);
  }

  /** Some of its rows, under the same numbers. */
  Filled subset(RDD<UnsafeRow> some) {
    return store(some, side, buckets());
  }

  /** Its rows as a shelf of regions holds them: so many copies, in buckets of these sizes. */
  Filled inCells(Shelf regions, int cells, double copies, long[] regionBytes) {
    return new Filled(
        new StoredSide(
            side.withCells(cells),
            regions,
            (long) ((double) rows * copies),
            (long) ((double) bytes * copies),
            (long) ((double) payloadBytes * copies),
            size),
        shares(regionBytes));
  }

  /** About so many rows, chosen and ordered within each partition by their numbers alone. */
  RDD<UnsafeRow> chosen(double count, Capacity capacity) {
    double wanted = Math.min(1, count / (double) Math.max(1, rows));
    int tasks = Math.max(capacity.cores(), capacity.blocksFor(wanted * (double) bytes));
    // Unless rows are grouped, each bucket is a fair sample by itself.
    double bucketsEach = Math.max(1, Math.ceil(wanted * buckets() / tasks));
    int read = side.isGrouped() ? buckets() : (int) Math.min(buckets(), bucketsEach * tasks);
    double share = wanted * buckets() / read;
    List<Block> blocks = Block.evenly(read, Math.min(read, tasks));
    return Shelf.tasks(
        blocks.size(),
        List.of(shelf),
        UnsafeRow.class,
        task -> {
          List<UnsafeRow> taken = new ArrayList<>();
          Iterators.filter(blocks.get(task).open(shelf), row -> chance(row) < share)
              .forEachRemaining(row -> taken.add(row.copy()));
          return inRandomOrder(taken).iterator();
        });
  }

  /**
   * About so many rows, drawn independently of {@link #chosen}. Rows that trained the cells lie
   * nearer to the centroids than others, and would overstate the recall.
   */
  RDD<UnsafeRow> drawnAfresh(double count, Capacity capacity) {
    double share = count / (double) Math.max(1, rows);
    return each(
        capacity,
        UnsafeRow.class,
        input ->
            Iterators.each(
                Iterators.filter(
                    input,
                    row -> Hashing.fraction(Hashing.mix(~row.getLong(JoinSide.NUMBER))) < share),
                UnsafeRow::copy));
  }

  /** Brings those of {@link #chosen} to the driver. */
  List<UnsafeRow> sample(double count, Capacity capacity) {
    return inRandomOrder(Partitions.collect(chosen(count, capacity)));
  }

  /** Brings all its rows to the driver. */
  List<UnsafeRow> collect() {
    return inRandomOrder(shelf.collect());
  }

  private static List<UnsafeRow> inRandomOrder(List<UnsafeRow> rows) {
    return rows.stream().sorted(Comparator.comparingDouble(StoredSide::chance)).toList();
  }

  private static double chance(UnsafeRow row) {
    return Hashing.fraction(row.getLong(JoinSide.NUMBER));
  }
}
