package io.arraylane.parquet.io;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Parts of a file that are in memory. */
final class FetchedBytes {
  private final NavigableMap<Long, ByteBuffer> blocks = new TreeMap<>();

  void add(long position, ByteBuffer block) {
    blocks.put(position, block.slice());
  }

  /** A view of one to {@code most} bytes from this position on, or null if there are none. */
  ByteBuffer from(long position, int most) {
    Map.Entry<Long, ByteBuffer> block = blocks.floorEntry(position);
    if (block == null || position - block.getKey() >= block.getValue().limit()) {
      return null;
    }
    int offset = (int) (position - block.getKey());
    return block.getValue().slice(offset, Math.min(most, block.getValue().limit() - offset));
  }
}
