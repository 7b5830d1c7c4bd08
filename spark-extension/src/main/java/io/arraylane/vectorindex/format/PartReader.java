package io.arraylane.vectorindex.format;

import io.arraylane.index.CellSource;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Reads the keys of an index by range. Every fault is a {@link DamagedIndexException}. Not for use
 * by two threads.
 */
public final class PartReader implements CellSource {
  private static final int MOST_AT_ONCE = 1 << 20;
  // A damaged length must not exhaust the heap.
  private static final int LONGEST_BLOCK = 64 << 20;

  // Each task has only a few reads under way, so that bounds the threads.
  private static final ExecutorService READERS =
      Executors.newCachedThreadPool(
          work -> {
            Thread thread = new Thread(work, "arraylane-index-reader");
            thread.setDaemon(true);
            return thread;
          });

  private final IndexFolder folder;
  private final int cells;
  private final List<Part> parts;
  private long rangesRead;
  private long bytesRead;

  public PartReader(IndexFolder folder, int cells, List<Part> parts) {
    this.folder = folder;
    this.cells = cells;
    this.parts = parts;
  }

  @Override
  public List<InvertedList> lists(int key) {
    List<InvertedList> lists = new ArrayList<>();
    for (int number = 0; number < parts.size(); number++) {
      Part part = parts.get(number);
      if (key >= part.firstKey() && key < part.endKey()) {
        long[] offsets = part.offsets();
        int at = 2 * (key - part.firstKey());
        lists.add(
            new InvertedList(
                new Range(number, offsets[at], offsets[at + 1]),
                new Range(number, offsets[at + 1], offsets[at + 2])));
      }
    }
    lists.removeIf(list -> list.codes().isEmpty());
    return lists;
  }

  @Override
  public Iterator<ByteBuffer> read(Range range) {
    Partitions.checkCancelled();
    if (range.isEmpty()) {
      return Collections.emptyIterator();
    }
    rangesRead++;
    return new RangeBlocks(parts.get(range.part()), range);
  }

  /** The blocks of all the key's records. */
  public Iterator<ByteBuffer> records(int key) {
    return Iterators.flatten(lists(key).iterator(), list -> read(list.codes()));
  }

  /** Of the data file with this number. */
  public FileNotes notes(int file) {
    FileNotes notes = new FileNotes();
    records(cells + file).forEachRemaining(notes::addAll);
    return notes;
  }

  /** Reads all of a part, for its checksums. */
  public static void verify(IndexFolder folder, Part part) {
    new PartReader(folder, 0, List.of(part))
        .read(new Range(0, 0, part.length()))
        .forEachRemaining(block -> {});
  }

  /** How many cells, subcells, directories and notes. */
  public long rangesRead() {
    return rangesRead;
  }

  public long bytesRead() {
    return bytesRead;
  }

  private final class RangeBlocks implements Iterator<ByteBuffer> {
    private final Part part;
    private final long end;
    // Of the next block, at which the buffer or else the pending read begins.
    private long position;
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private Future<ByteBuffer> pending;

    RangeBlocks(Part part, Range range) {
      this.part = part;
      position = range.start();
      end = range.end();
      pending = start(0);
    }

    @Override
    public boolean hasNext() {
      return position < end;
    }

    @Override
    public ByteBuffer next() {
      while (!Blocks.hasWhole(buffer)) {
        buffer = await(pending == null ? start(Blocks.leastLength(buffer)) : pending);
        pending = null;
      }
      ByteBuffer block = Blocks.take(buffer, part.name());
      position += block.remaining() + Blocks.OVERHEAD;
      return block;
    }

    private Future<ByteBuffer> start(long least) {
      if (least > Math.min(LONGEST_BLOCK, end - position)) {
        throw new DamagedIndexException(part.name(), "has a block of a false length");
      }
      long from = position;
      byte[] bytes = new byte[(int) Math.min(end - from, Math.max(least, MOST_AT_ONCE))];
      bytesRead += bytes.length;
      // A stream serves one read at a time. It is opened here, under the task's own credentials.
      IndexFolder.Input file = open();
      return READERS.submit(
          () -> {
            try (file) {
              file.readFully(from, bytes);
            }
            return ByteBuffer.wrap(bytes);
          });
    }

    private IndexFolder.Input open() {
      try {
        return folder.open(part.name(), part.length());
      } catch (IOException | RuntimeException e) {
        throw new DamagedIndexException(part.name(), e);
      }
    }

    private ByteBuffer await(Future<ByteBuffer> read) {
      try {
        return read.get();
      } catch (ExecutionException e) {
        throw e.getCause() instanceof Exception cause
            ? new DamagedIndexException(part.name(), cause)
            : Errors.rethrow(e);
      } catch (InterruptedException e) {
        throw Errors.rethrow(e);
      }
    }
  }
}
