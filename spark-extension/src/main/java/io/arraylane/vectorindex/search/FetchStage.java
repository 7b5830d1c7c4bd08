package io.arraylane.vectorindex.search;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.parquet.decode.WantedRows;
import io.arraylane.shuffle.MapOutput;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.format.Model;
import io.arraylane.vectorindex.format.PartReader;
import io.arraylane.vectorindex.format.RowAddress;
import io.arraylane.vectorindex.table.NumberedSplit;
import io.arraylane.vectorindex.table.Records;
import io.arraylane.vectorindex.table.SplitScan;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.roaringbitmap.RoaringBitmap;

/**
 * Reads the candidates through the table's own scan, and scores those that it gives. So a row that
 * is deleted, or fails a filter, never becomes a pair, whatever the index holds.
 */
record FetchStage(
    PairLayout layout,
    StoredRows candidates,
    int leftBuckets,
    SplitScan scan,
    Model.Location index,
    Map<String, SQLMetric> metrics)
    implements StoredRows.Writer<FetchStage.Task> {
  /** Counts the pairs that count. */
  static final int COUNTED_PAIRS = 0;

  /** Some of a file group's left rows, and some of its splits. */
  record Task(Slice lefts, List<NumberedSplit> splits) implements Serializable {}

  @Override
  public Iterator<Entry> write(int number, Iterator<Task> tasks, MapOutput output) {
    Task task = tasks.next();
    List<UnsafeRow> lefts = new ArrayList<>();
    // For each file, keys of a position, the place of a left row, and whether the candidate counts.
    Map<Integer, LongStream.Builder> unsorted = new HashMap<>();
    for (Iterator<UnsafeRow> rows = candidates.open(task.lefts); rows.hasNext(); ) {
      UnsafeRow row = rows.next();
      for (long marked : row.getArray(2).toLongArray()) {
        long address = marked >>> 1;
        unsorted
            .computeIfAbsent(RowAddress.file(address), file -> LongStream.builder())
            .add(RowAddress.position(address) << Integer.SIZE | lefts.size() * 2L | (marked & 1));
      }
      lefts.add(row.getStruct(1, layout.leftColumns()).copy());
    }
    Map<Integer, long[]> byFile = new HashMap<>();
    unsorted.forEach((file, keys) -> byFile.put(file, keys.build().sorted().toArray()));
    PairLayout.Evaluator evaluator = layout.evaluator();
    return Iterators.flatten(
        task.splits.stream().filter(split -> byFile.containsKey(split.file())).iterator(),
        split -> {
          long[] keys = byFile.get(split.file());
          return Iterators.flatten(
              scan.read(split.split(), wanted(split.file(), keys)),
              right -> pairs(right, split.file(), keys, lefts, evaluator, output));
        });
  }

  private WantedRows wanted(int file, long[] keys) {
    RoaringBitmap positions = new RoaringBitmap();
    Arrays.stream(keys).forEach(key -> positions.add((int) (key >>> Integer.SIZE)));
    PartReader in = index.open(index.load(metrics.get(Counter.BYTES.key)::add));
    WantedRows wanted = WantedRows.only(positions, in.notes(file).pages);
    metrics.get(Counter.BYTES.key).add(in.bytesRead());
    return wanted;
  }

  private Iterator<Entry> pairs(
      InternalRow right,
      int file,
      long[] keys,
      List<UnsafeRow> lefts,
      PairLayout.Evaluator evaluator,
      MapOutput output) {
    long position = right.getLong(layout.positionColumn());
    if (position > RowAddress.MAX_INDEXED_POSITION) {
      return Collections.emptyIterator();
    }
    int found = Arrays.binarySearch(keys, position << Integer.SIZE);
    Iterator<Integer> places =
        IntStream.iterate(
                found < 0 ? -found - 1 : found,
                at -> at < keys.length && keys[at] >>> Integer.SIZE == position,
                at -> at + 1)
            .iterator();
    return Iterators.filter(
        Iterators.each(
            places,
            at -> {
              UnsafeRow left = lefts.get((int) keys[at] >>> 1);
              boolean counts = (keys[at] & 1) == 1;
              Records pair = evaluator.pair(left, right, RowAddress.of(file, position), counts);
              if (pair == null) {
                return null;
              }
              output.counters[COUNTED_PAIRS] += counts ? 1 : 0;
              return pair.to(StoredInput.bucketOf(left.getLong(StoredRows.ID), leftBuckets));
            }),
        Objects::nonNull);
  }
}
