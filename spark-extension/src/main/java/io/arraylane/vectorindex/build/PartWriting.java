package io.arraylane.vectorindex.build;

import io.arraylane.index.Codebook;
import io.arraylane.index.Quantizer;
import io.arraylane.interop.Shared;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.format.Generation;
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.Model;
import io.arraylane.vectorindex.format.Part;
import io.arraylane.vectorindex.format.PartReader;
import io.arraylane.vectorindex.format.PartWriter;
import io.arraylane.vectorindex.format.RowAddress;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The reduce side of a build. A task writes one part, from the new entries and from those of the
 * generation before whose files are still there.
 *
 * @param before null if nothing is kept
 * @param newNumbers for each file of the generation before, its number now, or -1
 * @param oldNumbers the reverse
 * @param sampleRate the share of the rows that become trial queries
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record PartWriting(
    IndexFolder folder,
    Generation generation,
    Shared<Codebook> codebook,
    KeyRanges keys,
    StoredRows encoded,
    Model.Location before,
    int[] newNumbers,
    int[] oldNumbers,
    double sampleRate,
    Kernels kernels)
    implements StoredRows.Task<Integer, PartWriting.Written> {

  record Written(Part part, long rows, List<float[]> sample) implements Serializable {}

  @Override
  public Iterator<Written> run(Integer part) {
    try (PartWriter out = new PartWriter(folder, generation, keys.starts()[part]);
        PartReader old = before == null ? null : before.open(before.load(bytes -> {}))) {
      return List.of(new Merge(out, old).write(part)).iterator();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private final class Merge {
    private final PartWriter out;
    private final PartReader old;
    private final int size = codebook.value().dimensions();
    private final Quantizer quantizer = new Quantizer(size, kernels);
    private final List<float[]> sample = new ArrayList<>();
    private long rows;

    Merge(PartWriter out, PartReader old) {
      this.out = out;
      this.old = old;
    }

    Written write(int part) {
      Iterator<UnsafeRow> fresh = RowSorter.byId(encoded.open(Slice.of(part, part + 1)), 2, null);
      UnsafeRow next = fresh.hasNext() ? fresh.next() : null;
      for (int key = keys.starts()[part]; key < keys.starts()[part + 1]; key++) {
        if (old != null) {
          copy(key);
        }
        for (;
            next != null && next.getLong(0) == key;
            next = fresh.hasNext() ? fresh.next() : null) {
          add(key, next.getBinary(1));
        }
        out.endKey();
      }
      return new Written(out.part(), rows, sample);
    }

    private void copy(int key) {
      if (key < keys.cells()) {
        old.read(key, entries -> copyEntries(key, entries));
      } else if (oldNumbers[key - keys.cells()] >= 0) {
        out.add(old.notes(oldNumbers[key - keys.cells()]).toRecord());
      }
    }

    private void copyEntries(int cell, ByteBuffer entries) {
      byte[] entry = new byte[quantizer.entryBytes()];
      ByteBuffer view = ByteBuffer.wrap(entry);
      while (entries.hasRemaining()) {
        entries.get(entry);
        long address = Quantizer.address(view, 0);
        int file = newNumbers[RowAddress.file(address)];
        if (file >= 0) {
          view.putLong(0, RowAddress.of(file, RowAddress.position(address)));
          add(cell, entry);
        }
      }
    }

    private void add(int key, byte[] record) {
      out.add(record);
      if (key < keys.cells()) {
        rows++;
        ByteBuffer entry = ByteBuffer.wrap(record);
        if (Hashing.fraction(Quantizer.address(entry, 0)) < sampleRate) {
          float[] point = new float[size + 1];
          quantizer.decode(entry, 0, point);
          float[] centroid = codebook.value().partitioner().centroid(key);
          IntStream.range(0, size).forEach(i -> point[i] += centroid[i]);
          sample.add(point);
        }
      }
    }
  }
}
