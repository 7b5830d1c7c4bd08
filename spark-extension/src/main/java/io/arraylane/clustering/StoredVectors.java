package io.arraylane.clustering;

import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Rdds;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.search.Hashing;
import io.arraylane.search.SearchRows;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vector.Primitive;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;

/** {@link StoredVector}s in Spark's shuffle, of which a task can read any group or sample. */
record StoredVectors(StoredRows stored, Setup setup) implements Serializable {
  private static final double[] NO_TERMS = {};

  /** A share of the rows in a slice, chosen by their ids, so that a retried task gets the same. */
  record Selection(Slice slice, double share) implements Serializable {}

  /** What a task stores for its item. The driver gets the sums of the tasks' counters. */
  interface Producer<I> extends Serializable {
    Iterator<StoredVector> produce(int task, I item, long[] counters);
  }

  /** What a task finds out about a selection. */
  interface Summary<T> extends Serializable {
    T of(Selection selection);
  }

  /** Runs a task for each item, which may read the inputs, and stores what it produces. */
  static <I extends Serializable> StoredVectors write(
      List<I> items, List<StoredVectors> inputs, int groups, int counters, Producer<I> producer) {
    RDD<I> tasks =
        StoredRows.reading(
            Rdds.ofEach(inputs.get(0).stored.context(), items),
            inputs.stream().map(StoredVectors::stored).toList());
    StoredRows written =
        StoredRows.write(
            tasks,
            StoredVector.COLUMNS,
            groups,
            counters,
            (task, item, output) -> {
              Function<StoredVector, UnsafeRow> encoder = StoredVector.encoder();
              return Iterators.each(
                  producer.produce(task, item.next(), output.counters),
                  vector -> {
                    UnsafeRow row = encoder.apply(vector);
                    output.addToChecksum(row);
                    return new Entry(vector.group(), row);
                  });
            });
    return new StoredVectors(written, inputs.get(0).setup);
  }

  long count() {
    return stored.rows();
  }

  long count(Selection selection) {
    return Math.round((double) stored.rows(selection.slice) * selection.share);
  }

  Selection all() {
    return new Selection(stored.all(), 1);
  }

  /** About so many rows, from as few buckets as hold them. The buckets must be random. */
  Selection sample(double rows) {
    return sample(rows, rows);
  }

  /** About so many rows, from buckets that hold at least {@code among}. */
  Selection sample(double rows, double among) {
    long[] bucketRows = stored.bucketRows();
    int buckets = 0;
    double held = 0;
    while (buckets < bucketRows.length && held < among) {
      held += (double) bucketRows[buckets++];
    }
    return new Selection(Slice.of(0, buckets), Math.min(1, rows / held));
  }

  /** About so many parts, which are whole buckets unless there are too few of those. */
  List<Selection> split(Selection whole, int parts) {
    int buckets = whole.slice.buckets();
    int ranges = Math.min(parts, buckets);
    return IntStream.range(0, ranges)
        .mapToObj(at -> Slice.of(at * buckets / ranges, (at + 1) * buckets / ranges))
        .flatMap(range -> range.split((parts + ranges - 1) / ranges).stream())
        .map(slice -> new Selection(slice, whole.share))
        .toList();
  }

  /** Parts that each fit a task's memory, and keep the cores busy. */
  List<Selection> split(Selection whole) {
    return split(whole, setup.cluster().tasksFor(setup.bytes((double) count(whole))));
  }

  /** Runs a task for each selection, and brings its one result to the driver. */
  <T extends Serializable> List<T> collect(
      List<Selection> selections, List<StoredVectors> others, Class<T> type, Summary<T> task) {
    List<StoredRows> inputs = new ArrayList<>(List.of(stored));
    others.forEach(other -> inputs.add(other.stored));
    return Partitions.collect(
        StoredRows.tasks(selections, inputs, type, part -> List.of(task.of(part)).iterator()));
  }

  // What follows runs in a task.

  /** In no fixed order. */
  Iterator<StoredVector> read(Selection selection) {
    return Iterators.each(open(selection), row -> StoredVector.decode(row, setup.precision()));
  }

  /** By id, however many there are. */
  Iterator<StoredVector> readInOrder(Selection selection) {
    return Iterators.each(
        RowSorter.byId(open(selection), StoredVector.COLUMNS, null),
        row -> StoredVector.decode(row, setup.precision()));
  }

  /** By id. */
  List<StoredVector> list(Selection selection) {
    List<StoredVector> all = new ArrayList<>();
    read(selection).forEachRemaining(all::add);
    all.sort(Comparator.comparingLong(StoredVector::id));
    return all;
  }

  /** For a search, in no fixed order. A row's payload is its group. */
  SearchRows<Integer> block(Selection selection) {
    SearchRows<Integer> block = new SearchRows<>(setup.precision());
    ElementReader reader =
        new ElementReader(
            setup.precision() == Primitive.FLOAT ? DataTypes.FloatType : DataTypes.DoubleType);
    open(selection)
        .forEachRemaining(
            row -> {
              block.embeddings().add(reader.read(row.getArray(StoredVector.VECTOR)));
              block.add(row.getLong(StoredVector.ID), NO_TERMS, row.getInt(StoredVector.GROUP));
            });
    return block;
  }

  private Iterator<UnsafeRow> open(Selection selection) {
    long salt = Hashing.mix(setup.options().seed());
    return Iterators.filter(
        stored.open(selection.slice),
        row -> Hashing.fraction(row.getLong(StoredVector.ID) ^ salt) < selection.share);
  }
}
