package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * A cursor over Parquet's hybrid of repeated and bit-packed runs, which holds levels and dictionary
 * indexes. A repeated run is passed in one step, and packed bits a word at a time.
 */
final class Runs {
  private static final int WORD_BITS = 56;
  // For each width, a word in which every value is 1.
  private static final long[] ONES =
      IntStream.rangeClosed(0, Byte.SIZE)
          .mapToLong(
              width ->
                  IntStream.range(0, width == 0 ? 0 : WORD_BITS / width)
                      .mapToLong(i -> 1L << (i * width))
                      .sum())
          .toArray();

  private final Bytes source;
  private final byte[] array;
  private final int width;
  private final long mask;

  private int left;
  private boolean packed;
  private int repeated;
  private long bit;
  private int zerosEnd;

  Runs(Bytes source, int width) {
    if (width > Integer.SIZE) {
      throw new ParquetDecodingException("a bit width is " + width);
    }
    this.source = source;
    this.width = width;
    array = source.array();
    mask = (1L << width) - 1;
    // Without bits every value is zero, and a writer need not say so.
    left = width == 0 ? Integer.MAX_VALUE : 0;
  }

  int next() {
    startRun();
    int value = packed ? (int) (Bytes.getBits(array, bit) & mask) : repeated;
    advance(1);
    return value;
  }

  void read(int[] target, int count) {
    for (int done = 0; done < count; ) {
      startRun();
      int length = Math.min(left, count - done);
      if (packed) {
        unpack(target, done, done + length);
      } else {
        Arrays.fill(target, done, done + length, repeated);
      }
      advance(length);
      done += length;
    }
  }

  private void unpack(int[] target, int from, int to) {
    long at = bit;
    int i = from;
    if (width == Byte.SIZE) {
      // As for TINYINT, whose dictionary has over 128 entries and at most 256.
      for (int offset = (int) (at >>> 3) - from; i < to; i++) {
        target[i] = array[offset + i] & 0xFF;
      }
    } else if (4 * width <= WORD_BITS) {
      for (; i + 3 < to; i += 4, at += 4L * width) {
        long word = Bytes.getBits(array, at);
        target[i] = (int) (word & mask);
        target[i + 1] = (int) (word >>> width & mask);
        target[i + 2] = (int) (word >>> 2 * width & mask);
        target[i + 3] = (int) (word >>> 3 * width & mask);
      }
    }
    for (; i < to; i++, at += width) {
      target[i] = (int) (Bytes.getBits(array, at) & mask);
    }
  }

  /**
   * Passes and counts up to {@code limit} values that equal {@code value}. For widths from 1 to 8.
   */
  int skipWhile(int value, int limit) {
    long pattern = value * ONES[width];
    int done = 0;
    while (done < limit) {
      startRun();
      int length = Math.min(left, limit - done);
      int equal;
      if (packed) {
        length = Math.min(length, WORD_BITS / width);
        equal =
            Math.min(
                length, Long.numberOfTrailingZeros(Bytes.getBits(array, bit) ^ pattern) / width);
      } else {
        equal = repeated == value ? length : 0;
      }
      advance(equal);
      done += equal;
      if (equal < length) {
        break;
      }
    }
    return done;
  }

  /**
   * Passes and counts up to {@code limit} values of width 1, writing the position of each zero to
   * {@code positions[from, to)}. It stops before a zero that finds no room there, or whose position
   * is {@code enough} or more. See {@link #zerosEnd}.
   */
  int findZeros(int[] positions, int from, int to, int limit, int enough) {
    int found = from;
    int done = 0;
    while (done < limit) {
      startRun();
      int length = Math.min(left, limit - done);
      int passed = length;
      if (packed) {
        length = Math.min(length, WORD_BITS);
        passed = length;
        long zeros = ~Bytes.getBits(array, bit) & ((1L << length) - 1);
        for (; zeros != 0; zeros &= zeros - 1) {
          int position = done + Long.numberOfTrailingZeros(zeros);
          if (found == to || position >= enough) {
            passed = position - done;
            break;
          }
          positions[found++] = position;
        }
      } else if (repeated == 0) {
        passed = (int) Math.max(0, Math.min(Math.min(length, to - found), (long) enough - done));
        for (int i = 0; i < passed; i++) {
          positions[found++] = done + i;
        }
      }
      advance(passed);
      done += passed;
      if (passed < length) {
        break;
      }
    }
    zerosEnd = found;
    return done;
  }

  /** The end of the positions that {@link #findZeros} last wrote. */
  int zerosEnd() {
    return zerosEnd;
  }

  private void advance(int count) {
    left -= count;
    bit += (long) count * width;
  }

  private void startRun() {
    while (left == 0) {
      readRunHeader();
    }
  }

  private void readRunHeader() {
    long header = source.readVarLong();
    long length = Math.min(header >>> 1, Integer.MAX_VALUE);
    packed = (header & 1) != 0;
    if (packed) {
      // Some writers leave out the padding of the last run.
      long bytes = Math.min(length * width, source.remaining());
      bit = (long) source.skip(bytes) * Byte.SIZE;
      length = bytes == length * width ? length * Byte.SIZE : bytes * Byte.SIZE / width;
    } else {
      int bytes = (width + 7) >> 3;
      long value = Bytes.getLong(array, source.skip(bytes)) & ((1L << (bytes * Byte.SIZE)) - 1);
      if (value > mask) {
        throw new ParquetDecodingException("%d does not fit %d bits".formatted(value, width));
      }
      repeated = (int) value;
    }
    left = (int) Math.min(length, Integer.MAX_VALUE);
  }
}
