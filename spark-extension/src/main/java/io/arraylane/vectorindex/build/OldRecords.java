package io.arraylane.vectorindex.build;

import io.arraylane.index.Quantizer;
import io.arraylane.interop.Iterators;
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.Model;
import io.arraylane.vectorindex.format.PartReader;
import io.arraylane.vectorindex.format.RowAddress;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;

/**
 * The records of the segments that a build merges into its own, but for those of deleted files.
 *
 * @param newNumbers for each file of the generation before, its number now, or -1
 * @param oldNumbers the reverse
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record OldRecords(Model.Location model, List<String> parts, int[] newNumbers, int[] oldNumbers)
    implements Serializable {

  /** Null if there are none. */
  static OldRecords of(IndexFolder folder, BuildPlan plan) {
    return plan.merged().isEmpty()
        ? null
        : new OldRecords(
            Model.Location.of(folder, plan.base()),
            Manifest.partsOf(plan.merged()),
            plan.newNumbers(),
            plan.oldNumbers());
  }

  /** In a task. It gives the records of a key, with the new numbers of their files. */
  IntFunction<Iterator<byte[]>> open() {
    Model old = model.load(bytes -> {});
    int cells = old.codebook().cells();
    int entryBytes = Quantizer.entryBytes(old.codebook().dimensions());
    PartReader in = new PartReader(model.folder(), cells, old.partsNamed(parts));
    return key -> {
      if (key < cells) {
        return Iterators.flatten(in.records(key), block -> renumbered(block, entryBytes));
      }
      int file = oldNumbers[key - cells];
      return file < 0 ? Collections.emptyIterator() : List.of(in.notes(file).toRecord()).iterator();
    };
  }

  private Iterator<byte[]> renumbered(ByteBuffer block, int entryBytes) {
    List<byte[]> entries = new ArrayList<>();
    while (block.hasRemaining()) {
      ByteBuffer entry = ByteBuffer.allocate(entryBytes);
      block.get(entry.array());
      long address = Quantizer.address(entry, 0);
      int file = newNumbers[RowAddress.file(address)];
      if (file >= 0) {
        entries.add(entry.putLong(0, RowAddress.of(file, RowAddress.position(address))).array());
      }
    }
    return entries.iterator();
  }
}
