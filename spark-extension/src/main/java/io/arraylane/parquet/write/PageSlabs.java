package io.arraylane.parquet.write;

import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferAllocator;

/**
 * Memory for the finished pages of one row group, which all go at once. G1 would copy small arrays
 * at each collection, and round a large one up to as much as twice its size.
 */
final class PageSlabs implements ByteBufferAllocator {
  // With its header, it fills whole regions of a heap of up to 16 GB.
  private static final int LARGEST_SLAB = (8 << 20) - 64;

  private ByteBuffer slab = ByteBuffer.allocate(0);

  @Override
  public ByteBuffer allocate(int size) {
    if (slab.remaining() < size) {
      slab =
          ByteBuffer.allocate(Math.max(size, (int) Math.min(LARGEST_SLAB, 2L * slab.capacity())));
    }
    ByteBuffer page = slab.slice(slab.position(), size);
    slab.position(slab.position() + size);
    return page;
  }

  @Override
  public void release(ByteBuffer page) {}

  @Override
  public boolean isDirect() {
    return false;
  }
}
