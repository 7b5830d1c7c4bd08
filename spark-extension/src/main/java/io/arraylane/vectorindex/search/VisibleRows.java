package io.arraylane.vectorindex.search;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Rdds;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.format.Model;
import io.arraylane.vectorindex.format.RowAddress;
import io.arraylane.vectorindex.table.NumberedSplit;
import io.arraylane.vectorindex.table.Records;
import io.arraylane.vectorindex.table.SplitScan;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.CollectionAccumulator;
import org.roaringbitmap.RoaringBitmap;

/**
 * The positions that the table's filters and deletes leave, from a scan that reads no vectors. A
 * stored row is a file's number and a bitmap.
 *
 * @param count how many rows are visible in the files that were scanned
 * @param filesWithUnseenRows those with visible rows for which the index has no codes
 */
record VisibleRows(StoredRows bitmaps, long count, Set<Integer> filesWithUnseenRows)
    implements Serializable {

  /** Of these splits. Only the {@code doubtful} files are compared with what the build saw. */
  static VisibleRows scan(
      SparkContext context,
      SplitScan scan,
      List<NumberedSplit> splits,
      Set<Integer> doubtful,
      Model.Location index) {
    CollectionAccumulator<Integer> unseen = context.collectionAccumulator();
    StoredRows bitmaps =
        StoredRows.write(
            Rdds.ofEach(context, NumberedSplit.pack(splits, Cluster.of(context))),
            2,
            1,
            1,
            (task, items, output) ->
                Iterators.each(
                    items.next().iterator(),
                    each -> {
                      RoaringBitmap visible = positions(scan.read(each.split()));
                      output.counters[0] += visible.getLongCardinality();
                      if (doubtful.contains(each.file())
                          && !index.notes(each.file()).seen.contains(visible)) {
                        unseen.add(each.file());
                      }
                      return new Records(2).start(each.file()).add(toBytes(visible)).to(0);
                    }));
    return new VisibleRows(bitmaps, bitmaps.counters()[0], new HashSet<>(unseen.value()));
  }

  private static RoaringBitmap positions(Iterator<InternalRow> rows) {
    RoaringBitmap positions = new RoaringBitmap();
    // Bitmaps are unsigned, so -1 can stand for all the positions that no index covers.
    rows.forEachRemaining(
        row ->
            positions.add(
                row.getLong(0) > RowAddress.MAX_INDEXED_POSITION ? -1 : (int) row.getLong(0)));
    return positions;
  }

  private static byte[] toBytes(RoaringBitmap positions) {
    positions.runOptimize();
    ByteBuffer bytes = ByteBuffer.allocate(positions.serializedSizeInBytes());
    positions.serialize(bytes);
    return bytes.array();
  }

  /** In a task. A file that was not scanned has null. */
  RoaringBitmap[] read(int files) {
    RoaringBitmap[] visible = new RoaringBitmap[files];
    for (Iterator<UnsafeRow> rows = bitmaps.open(bitmaps.all()); rows.hasNext(); ) {
      UnsafeRow row = rows.next();
      int file = (int) row.getLong(StoredRows.ID);
      RoaringBitmap positions = new RoaringBitmap();
      try {
        positions.deserialize(ByteBuffer.wrap(row.getBinary(1)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      visible[file] =
          visible[file] == null ? positions : RoaringBitmap.or(visible[file], positions);
    }
    return visible;
  }
}
