package io.arraylane.join;

import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shelf;
import io.arraylane.search.Shuffling;
import java.io.Serializable;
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
 * @param size the number of elements in its longest embedding
 */
record StoredSide(JoinSide side, Shelf shelf, long rows, long bytes, long payloadBytes, int size)
    implements Serializable {
  /** The side, and the share of its bytes that each bucket holds. Only the driver needs those. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Filled(StoredSide stored, double[] shares) {}

  private static final long SAMPLE_BYTES = 16 << 20;

  private static final class Measures implements Serializable {
    private static final long serialVersionUID = 1L;

    int partition;
    long rows;
    long bytes;
    long payloadBytes;
    int size;
  }

  static Filled of(JoinChild child, int buckets) {
    JoinSide side = child.side;
    int partitions = child.rows.getNumPartitions();
    boolean sorts = Partitions.isUnordered(child.rows);
    CollectionAccumulator<Measures> measured = child.rows.context().collectionAccumulator();
    RDD<UnsafeRow> rows =
        Partitions.map(
            child.rows,
            UnsafeRow.class,
            (partition, input) -> {
              Iterator<UnsafeRow> copies = Partitions.each(input, side.toStored()::apply);
              // A retried task must give each row the number that it had.
              Iterator<UnsafeRow> inOrder =
                  sorts ? RowSorter.byContent(copies, side.columns()) : copies;
              return measuring(
                  Numbering.inTurn(inOrder, side, partition, partitions, buckets),
                  side,
                  partition,
                  measured);
            });
    Shelf shelf = shelve(rows, side, buckets);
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
            all.stream().mapToInt(each -> each.size).max().orElse(0)),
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
    return Partitions.each(
        rows,
        row -> {
          ArrayData embedding = embeddings.apply(row);
          measures.rows++;
          measures.bytes += row.getSizeInBytes();
          measures.payloadBytes += side.payload(row).getSizeInBytes();
          measures.size = Math.max(measures.size, embedding == null ? 0 : embedding.numElements());
          return row;
        });
  }

  private static Shelf shelve(RDD<UnsafeRow> rows, JoinSide side, int buckets) {
    return Shelf.of(
        rows,
        side.columns(),
        buckets,
        row -> Numbering.bucket(row.getLong(JoinSide.NUMBER), buckets));
  }

  private static double[] shares(long[] bytes) {
    double total = (double) Math.max(1, Arrays.stream(bytes).sum());
    return Arrays.stream(bytes).mapToDouble(each -> (double) each / total).toArray();
  }

  int buckets() {
    return shelf.buckets();
  }

  /** The same rows in more buckets, for a side that turned out larger than it seemed. */
  Filled dealtAgain(int buckets) {
    RDD<UnsafeRow> again =
        Shelf.tasks(
            buckets(),
            List.of(shelf),
            UnsafeRow.class,
            bucket ->
                Partitions.each(
                    shelf.open(bucket, bucket + 1),
                    row ->
                        Numbering.numbered(
                            row, side, row.getLong(JoinSide.NUMBER) / buckets(), buckets)));
    Shelf finer = shelve(again, side, buckets);
    return new Filled(
        new StoredSide(side, finer, rows, bytes, payloadBytes, size), shares(finer.fill()));
  }

  /** About so many rows, or fewer if they are wide, chosen and ordered by their numbers alone. */
  List<UnsafeRow> sample(int count) {
    double wanted = Math.min(count / (double) rows, SAMPLE_BYTES / (double) bytes);
    // Without keys, each bucket is a fair sample by itself.
    int read =
        side.isKeyed() ? buckets() : (int) Math.min(buckets(), Math.ceil(wanted * buckets()));
    double share = wanted * buckets() / read;
    RDD<UnsafeRow> chosen =
        Shelf.tasks(
            read,
            List.of(shelf),
            UnsafeRow.class,
            bucket ->
                Partitions.each(
                    Partitions.filter(shelf.open(bucket, bucket + 1), row -> chance(row) < share),
                    UnsafeRow::copy));
    return Partitions.collect(chosen).stream()
        .sorted(Comparator.comparingDouble(StoredSide::chance))
        .toList();
  }

  private static double chance(UnsafeRow row) {
    return Shuffling.fraction(row.getLong(JoinSide.NUMBER));
  }
}
