package io.arraylane.vectorindex.build;

import io.arraylane.function.value.ElementReader;
import io.arraylane.index.Codebook;
import io.arraylane.index.IndexSpace;
import io.arraylane.index.Partitioner;
import io.arraylane.index.Quantizer;
import io.arraylane.index.Router;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shared;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.kernel.Kernels;
import io.arraylane.parquet.decode.WantedRows;
import io.arraylane.shuffle.MapOutput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vector.FlatVector;
import io.arraylane.vectorindex.format.FileNotes;
import io.arraylane.vectorindex.format.RowAddress;
import io.arraylane.vectorindex.table.NumberedSplit;
import io.arraylane.vectorindex.table.Records;
import io.arraylane.vectorindex.table.SplitScan;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.util.CollectionAccumulator;

/**
 * The map side of a build. It turns each row into an entry of its cell, and each split into notes.
 * A stored row is a key and a record.
 *
 * @param outliers takes the number of each file with a row that has a score but no point
 */
record Encoding(
    SplitScan scan,
    String column,
    DataType elements,
    Shared<Codebook> codebook,
    KeyRanges keys,
    Kernels kernels,
    CollectionAccumulator<Integer> outliers)
    implements StoredRows.Writer<ArrayList<NumberedSplit>> {
  private static final int BATCH_BYTES = 4 << 20;

  @Override
  public Iterator<Entry> write(
      int task, Iterator<ArrayList<NumberedSplit>> inputs, MapOutput output) {
    return Iterators.flatten(inputs.next().iterator(), input -> new SplitEncoder(input).entries());
  }

  private final class SplitEncoder {
    private final NumberedSplit input;
    private final IndexSpace space = codebook.value().space();
    private final Partitioner cells = codebook.value().partitioner();
    private final IndexSpace.Converter converter = space.converter(kernels);
    private final Router router = cells.router(kernels);
    private final Quantizer quantizer = new Quantizer(space.dimensions(), kernels);
    private final ElementReader reader = new ElementReader(elements);
    private final Records records = new Records(2);
    private final FileNotes notes = new FileNotes();
    private boolean hasOutliers;

    SplitEncoder(NumberedSplit input) {
      this.input = input;
    }

    Iterator<Entry> entries() {
      Iterator<InternalRow> rows = scan.read(input.split(), WantedRows.allNoting(notes.pages));
      return Iterators.concat(
          Iterators.flatten(Iterators.whileAny(rows, () -> encodeBatch(rows)), batch -> batch),
          () -> {
            if (hasOutliers) {
              outliers.add(input.file());
            }
            return List.of(entry(keys.cells() + input.file(), notes.toRecord())).iterator();
          });
    }

    private Iterator<Entry> encodeBatch(Iterator<InternalRow> rows) {
      long[] addresses = new long[Math.max(1, BATCH_BYTES / Float.BYTES / (space.size() + 16))];
      List<float[]> points = new ArrayList<>();
      while (points.size() < addresses.length && rows.hasNext()) {
        InternalRow row = rows.next();
        float[] point = point(row.getLong(0), row.isNullAt(1) ? null : row.getArray(1));
        if (point != null) {
          addresses[points.size()] = RowAddress.of(input.file(), row.getLong(0));
          points.add(point);
        }
      }
      int[] nearest = router.nearest(points);
      return Iterators.each(
          IntStream.range(0, nearest.length).iterator(),
          at ->
              entry(
                  nearest[at],
                  quantizer.encode(addresses[at], points.get(at), cells.centroid(nearest[at]))));
    }

    /** Null for a row that gets no codes. */
    private float[] point(long position, ArrayData vector) {
      if (vector != null && vector.numElements() != space.size()) {
        throw Errors.atRuntime(
            "A vector index needs vectors of one size, but the column %s has sizes %d and %d (row %d of %s)"
                .formatted(
                    column,
                    space.size(),
                    vector.numElements(),
                    position,
                    input.split().location()));
      }
      FlatVector embedding = vector == null ? null : reader.read(vector);
      float[] point = embedding == null ? null : converter.row(embedding);
      if (position > RowAddress.MAX_INDEXED_POSITION
          || (point == null
              && embedding != null
              && IndexSpace.hasScore(space.geometry(), embedding))) {
        hasOutliers = true;
        return null;
      }
      notes.seen.add((int) position);
      return point;
    }

    private Entry entry(int key, byte[] record) {
      return records.start(key).add(record).to(keys.partOf(key));
    }
  }
}
