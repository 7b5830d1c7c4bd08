package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.vector.Buffer;
import java.nio.ByteBuffer;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * DELTA_BINARY_PACKED, the default for integers in version 2 files: a first value, then blocks of
 * differences. A block has a least difference, and miniblocks that pack the excess over it.
 */
final class DeltaValues implements PageValues {
  private final Bytes source;
  private final int width;
  private final Buffer output;

  private int miniblocks;
  private int miniblockSize;
  private long valuesLeft;
  private long value;

  private long leastDelta;
  private Bytes bitWidths;
  private int bitWidth;
  private int deltasLeft;
  private long bit;

  DeltaValues(Bytes source, int width, Buffer output) {
    this.source = source;
    this.width = width;
    this.output = output;
  }

  @Override
  public ByteBuffer next(int count) {
    boolean first = miniblocks == 0 && count > 0;
    if (first) {
      readHeader();
    }
    if (count > valuesLeft) {
      throw new ParquetDecodingException("a page has fewer values than levels");
    }
    byte[] plain = output.bytes(count * width + Bytes.PADDING);
    for (int i = 0; i < count; i++, valuesLeft--) {
      if (i > 0 || !first) {
        value += nextDelta();
      }
      // Of an INT32, the next value overwrites the upper half.
      Bytes.putLong(plain, i * width, value);
    }
    return Bytes.view(plain, 0, count * width);
  }

  private void readHeader() {
    long blockSize = source.readVarLong();
    long parts = source.readVarLong();
    if (parts < 1
        || blockSize < parts
        || blockSize > Integer.MAX_VALUE
        || blockSize % (parts * Byte.SIZE) != 0) {
      throw new ParquetDecodingException(
          "a block of %d values has %d miniblocks".formatted(blockSize, parts));
    }
    miniblocks = (int) parts;
    miniblockSize = (int) (blockSize / parts);
    valuesLeft = source.readVarLong();
    value = readZigZag();
  }

  private long nextDelta() {
    if (deltasLeft == 0) {
      startMiniblock();
    }
    long excess = Bytes.getBits(source.array(), bit);
    if (bitWidth > Integer.SIZE) {
      excess = (excess & 0xFFFFFFFFL) | Bytes.getBits(source.array(), bit + Integer.SIZE) << 32;
    }
    bit += bitWidth;
    deltasLeft--;
    return leastDelta + (bitWidth == Long.SIZE ? excess : excess & ((1L << bitWidth) - 1));
  }

  private void startMiniblock() {
    if (bitWidths == null || bitWidths.remaining() == 0) {
      leastDelta = readZigZag();
      bitWidths = source.take(miniblocks);
    }
    bitWidth = bitWidths.readByte();
    if (bitWidth > Long.SIZE) {
      throw new ParquetDecodingException("a bit width is " + bitWidth);
    }
    deltasLeft = (int) Math.min(miniblockSize, valuesLeft);
    bit = (long) source.skip(((long) deltasLeft * bitWidth + 7) / Byte.SIZE) * Byte.SIZE;
  }

  private long readZigZag() {
    long folded = source.readVarLong();
    return (folded >>> 1) ^ -(folded & 1);
  }
}
