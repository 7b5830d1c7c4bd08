package io.arraylane.index;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** The stored cells of an index. */
public interface CellSource {
  /** Gives the cell's {@link Quantizer} entries in blocks, each of which lasts until the next. */
  void read(int cell, Consumer<ByteBuffer> blocks);
}
