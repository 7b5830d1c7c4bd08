package io.arraylane.vectorindex.format;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.LongStream;

/** Writes a {@link Part}. Each attempt of a task has a file of its own. */
public final class PartWriter implements Closeable {
  private static final int BLOCK_BYTES = 256 << 10;

  private final String name;
  private final int firstKey;
  private final DataOutputStream out;
  private final LongStream.Builder offsets = LongStream.builder().add(0);
  private byte[] block = new byte[BLOCK_BYTES];
  private int filled;
  private long written;

  public PartWriter(IndexFolder folder, Generation generation, int firstKey) throws IOException {
    name = generation.file("part-" + Generation.newRandom());
    this.firstKey = firstKey;
    out = new DataOutputStream(new BufferedOutputStream(folder.create(name), BLOCK_BYTES));
  }

  /** Adds a record to the current key. No record is divided between blocks. */
  public void add(byte[] record) {
    if (filled + record.length > block.length) {
      flush();
      block = record.length > block.length ? new byte[record.length] : block;
    }
    System.arraycopy(record, 0, block, filled, record.length);
    filled += record.length;
  }

  /** Returns where the next block starts. */
  public long endBlock() {
    flush();
    return written;
  }

  /** Once after each key's records, and once after its directory. */
  public void endRange() {
    offsets.add(endBlock());
  }

  private void flush() {
    if (filled > 0) {
      try {
        Blocks.write(out, block, filled);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      written += filled + Blocks.OVERHEAD;
      filled = 0;
    }
  }

  /** Once, after the last key. */
  public Part part() {
    return new Part(name, firstKey, offsets.build().toArray());
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
