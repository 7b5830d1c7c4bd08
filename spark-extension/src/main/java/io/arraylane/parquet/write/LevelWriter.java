package io.arraylane.parquet.write;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;

/** Writes levels in Parquet's hybrid of repeated and bit-packed runs, a run at a time. */
final class LevelWriter {
  // A run of fewer bits takes no more room if it is packed.
  private static final int LONG_RUN_BITS = 24;

  private final int width;
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream packed = new ByteArrayOutputStream();
  // The levels of a group of eight that is not yet full.
  private int group;
  private int grouped;
  private int level;
  private int repeats;

  /** For levels of one or two bits. */
  LevelWriter(int maxLevel) {
    width = BytesUtils.getWidthFromMaxInt(maxLevel);
  }

  void add(int next, int count) {
    if (next != level && count > 0) {
      endRun();
      level = next;
    }
    repeats += count;
  }

  /** The levels so far, after their length. It starts afresh. */
  BytesInput take() {
    endRun();
    while (grouped > 0) {
      pack();
    }
    endPacked();
    byte[] bytes = out.toByteArray();
    out.reset();
    return BytesInput.concat(BytesInput.fromInt(bytes.length), BytesInput.from(bytes));
  }

  private void endRun() {
    for (; repeats > 0 && (repeats < LONG_RUN_BITS / width || grouped > 0); repeats--) {
      pack();
    }
    if (repeats > 0) {
      endPacked();
      writeHeader(repeats << 1);
      out.write(level);
      repeats = 0;
    }
  }

  private void pack() {
    group |= level << (width * grouped++);
    if (grouped == Byte.SIZE) {
      for (int part = 0; part < width; part++) {
        packed.write(group >>> (part * Byte.SIZE));
      }
      group = 0;
      grouped = 0;
    }
  }

  private void endPacked() {
    if (packed.size() > 0) {
      writeHeader((packed.size() / width) << 1 | 1);
      out.writeBytes(packed.toByteArray());
      packed.reset();
    }
  }

  private void writeHeader(int header) {
    try {
      BytesUtils.writeUnsignedVarInt(header, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
