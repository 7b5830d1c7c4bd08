package io.arraylane.vectorindex.build;

import io.arraylane.index.Codebook;
import io.arraylane.index.Quantizer;
import io.arraylane.index.Subdivision;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shared;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.format.Generation;
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.Part;
import io.arraylane.vectorindex.format.PartWriter;
import io.arraylane.vectorindex.table.Records;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The reduce side of a build. A task writes one part. It sorts its records twice, so that it never
 * holds a whole cell: first by cell and then at random, so that a cell begins with a sample from
 * which to train its subcells; then by cell and subcell.
 *
 * @param old null if no segment is merged
 * @param sampleRate the share of the rows that become trial queries
 */
record PartWriting(
    IndexFolder folder,
    Generation generation,
    Shared<Codebook> codebook,
    KeyRanges keys,
    StoredRows encoded,
    OldRecords old,
    double sampleRate,
    Cluster cluster,
    Kernels kernels)
    implements StoredRows.Task<Integer, PartWriting.Written> {

  private static final int LEAST_ROWS_PER_SUBCELL = 16;
  private static final int BATCH = 1024;

  record Written(Part part, long rows, List<float[]> sample) implements Serializable {}

  @Override
  public Iterator<Written> run(Integer part) {
    try (PartWriter out = new PartWriter(folder, generation, keys.start(part))) {
      return List.of(new Task(part, out).write()).iterator();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Task {
    private final int part;
    private final int first;
    private final PartWriter out;
    private final int size = codebook.value().dimensions();
    private final Quantizer quantizer = new Quantizer(size, kernels);
    private final long[] counts;
    private final Map<Integer, List<byte[]>> directories = new HashMap<>();
    private final List<float[]> sample = new ArrayList<>();

    Task(int part, PartWriter out) {
      this.part = part;
      this.out = out;
      first = keys.start(part);
      counts = new long[keys.end(part) - first];
    }

    private Iterator<Integer> ownKeys() {
      return IntStream.range(first, keys.end(part)).iterator();
    }

    Written write() {
      Iterator<UnsafeRow> shuffled = RowSorter.byId(input(), 2, null);
      Records rows = new Records(2);
      Iterator<UnsafeRow> sorted =
          RowSorter.byId(Iterators.flatten(ownKeys(), key -> divide(key, shuffled, rows)), 2, null);
      ownKeys().forEachRemaining(key -> writeKey(key, sorted));
      return new Written(
          out.part(), first < keys.cells() ? LongStream.of(counts).sum() : 0, sample);
    }

    private Iterator<UnsafeRow> input() {
      Records rows = new Records(2);
      IntFunction<Iterator<byte[]>> kept =
          old == null ? key -> Collections.emptyIterator() : old.open();
      return Iterators.concat(
          Iterators.each(
              encoded.open(Slice.of(part, part + 1)),
              row -> atRandom((int) row.getLong(StoredRows.ID), row.getBinary(1), rows)),
          () ->
              Iterators.flatten(
                  ownKeys(),
                  key -> Iterators.each(kept.apply(key), record -> atRandom(key, record, rows))));
    }

    private UnsafeRow atRandom(int key, byte[] record, Records rows) {
      counts[key - first]++;
      long address = key < keys.cells() ? Quantizer.address(ByteBuffer.wrap(record), 0) : 0;
      return row(key, (int) Hashing.mix(address), record, rows);
    }

    private static UnsafeRow row(int key, int order, byte[] record, Records rows) {
      long id = (long) key << Integer.SIZE | Integer.toUnsignedLong(order);
      return rows.start(id).add(record).to(0).row();
    }

    /** Takes the key's records, and gives them with their subcells. */
    private Iterator<UnsafeRow> divide(int key, Iterator<UnsafeRow> shuffled, Records rows) {
      long count = counts[key - first];
      Iterator<byte[]> records =
          Iterators.each(LongStream.range(0, count).iterator(), at -> shuffled.next().getBinary(1));
      int rowsPerSubcell =
          (int) Math.max(LEAST_ROWS_PER_SUBCELL, Subdivision.ROWS * Math.min(1, cluster.scale()));
      int subcells = key < keys.cells() ? Subdivision.subcellsFor(count, rowsPerSubcell) : 1;
      if (subcells == 1) {
        return Iterators.each(records, record -> row(key, 0, record, rows));
      }
      List<byte[]> head =
          Iterators.grouped(records, Subdivision.sampleFor(subcells, size, cluster.blockBytes()))
              .next();
      Subdivision division = new Subdivision(head, subcells, size, kernels);
      directories.put(key, division.directory());
      return Iterators.flatten(
          Iterators.grouped(Iterators.concat(head.iterator(), () -> records), BATCH),
          batch -> {
            int[] assigned = division.assign(batch);
            return Iterators.each(
                IntStream.range(0, assigned.length).iterator(),
                at -> row(key, assigned[at], batch.get(at), rows));
          });
    }

    private void writeKey(int key, Iterator<UnsafeRow> sorted) {
      // Where each subcell that has rows ends.
      NavigableMap<Integer, Long> ends = new TreeMap<>();
      int subcell = -1;
      for (long left = counts[key - first]; left > 0; left--) {
        UnsafeRow row = sorted.next();
        if (subcell >= 0 && subcell != (int) row.getLong(StoredRows.ID)) {
          ends.put(subcell, out.endBlock());
        }
        subcell = (int) row.getLong(StoredRows.ID);
        byte[] record = row.getBinary(1);
        out.add(record);
        if (key < keys.cells()) {
          maybeSample(key, ByteBuffer.wrap(record));
        }
      }
      ends.put(subcell, out.endBlock());
      out.endRange();
      List<byte[]> directory = directories.remove(key);
      if (ends.size() > 1) {
        ends.forEach(
            (each, end) -> out.add(ByteBuffer.wrap(directory.get(each)).putLong(end).array()));
      }
      out.endRange();
    }

    private void maybeSample(int cell, ByteBuffer entry) {
      if (Hashing.fraction(Quantizer.address(entry, 0)) < sampleRate) {
        float[] point = quantizer.point(entry, 0);
        float[] centroid = codebook.value().partitioner().centroid(cell);
        IntStream.range(0, size).forEach(i -> point[i] += centroid[i]);
        sample.add(point);
      }
    }
  }
}
