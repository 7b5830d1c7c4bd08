package io.arraylane.vectorindex.format;

import io.arraylane.index.CellSource;
import io.arraylane.interop.Partitions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Reads the keys of an index by range. Every fault is a {@link DamagedIndexException}. */
public final class PartReader implements CellSource, AutoCloseable {
  private static final int MOST_AT_ONCE = 4 << 20;

  // An object store's client has few connections, and an open file may hold one.
  private static final int MOST_OPEN = 4;

  private final IndexFolder folder;
  private final int cells;
  private final NavigableMap<Integer, Part> parts = new TreeMap<>();
  private final Map<String, IndexFolder.Input> open = new HashMap<>();
  private long cellsRead;
  private long bytesRead;

  public PartReader(IndexFolder folder, int cells, List<Part> parts) {
    this.folder = folder;
    this.cells = cells;
    parts.forEach(part -> this.parts.put(part.firstKey(), part));
  }

  @Override
  public void read(int key, Consumer<ByteBuffer> blocks) {
    Partitions.checkCancelled();
    Part part = parts.floorEntry(key).getValue();
    long position = part.offsets()[key - part.firstKey()];
    long end = part.offsets()[key - part.firstKey() + 1];
    cellsRead += key < cells ? 1 : 0;
    for (long most = MOST_AT_ONCE; position < end; ) {
      ByteBuffer bytes = fetch(part, position, (int) Math.min(most, end - position));
      boolean isLast = position + bytes.limit() == end;
      while (isLast ? bytes.hasRemaining() : Blocks.hasWhole(bytes)) {
        blocks.accept(Blocks.take(bytes, part.name()));
      }
      if (bytes.position() == 0) {
        // A block of codes is never this long, unless its length is damaged.
        if (key < cells) {
          throw new DamagedIndexException(part.name(), "has a block of a false length");
        }
        most *= 2;
      }
      position += bytes.position();
    }
  }

  /** Of the data file with this number. */
  public FileNotes notes(int file) {
    FileNotes notes = new FileNotes();
    read(cells + file, notes::addAll);
    return notes;
  }

  private ByteBuffer fetch(Part part, long position, int length) {
    try {
      if (!open.containsKey(part.name())) {
        if (open.size() == MOST_OPEN) {
          close();
        }
        open.put(part.name(), folder.open(part.name(), part.length()));
      }
      byte[] bytes = new byte[length];
      open.get(part.name()).readFully(position, bytes);
      bytesRead += length;
      return ByteBuffer.wrap(bytes);
    } catch (IOException | RuntimeException e) {
      throw new DamagedIndexException(part.name(), e);
    }
  }

  public long cellsRead() {
    return cellsRead;
  }

  public long bytesRead() {
    return bytesRead;
  }

  @Override
  public void close() {
    open.values().forEach(org.apache.hadoop.io.IOUtils::closeStream);
    open.clear();
  }
}
