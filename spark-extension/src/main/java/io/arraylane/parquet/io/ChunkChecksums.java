package io.arraylane.parquet.io;

import java.nio.ByteBuffer;
import java.util.zip.CRC32;

/**
 * Checks bytes against the CRC-32s of their 512-byte chunks. One CRC over many chunks is twice as
 * quick as one for each, and the chunks' CRCs predict it: crc(ab) = shift(crc(a)) ^ crc(b).
 */
final class ChunkChecksums {
  static final int CHUNK_BYTES = 512;

  private static final int POLYNOMIAL = 0xEDB88320;
  // The shift by one chunk is linear, so it is the XOR of a table entry for each byte of a CRC.
  private static final int[] SHIFTS = new int[Integer.BYTES * 256];

  static {
    for (int entry = 1; entry < SHIFTS.length; entry++) {
      int lowestBit = Integer.lowestOneBit(entry % 256);
      SHIFTS[entry] =
          lowestBit == entry % 256
              ? shiftSlowly(lowestBit << (entry / 256 * Byte.SIZE))
              : SHIFTS[entry - lowestBit] ^ SHIFTS[entry / 256 * 256 + lowestBit];
    }
  }

  private ChunkChecksums() {}

  /** Takes a CRC from {@code expected} for each chunk. The last chunk may be short. */
  static boolean match(byte[] bytes, int from, int length, ByteBuffer expected) {
    int whole = length - length % CHUNK_BYTES;
    int predicted = 0;
    for (int done = 0; done < whole; done += CHUNK_BYTES) {
      predicted = shift(predicted) ^ expected.getInt();
    }
    return crc(bytes, from, whole) == predicted
        && (whole == length || crc(bytes, from + whole, length - whole) == expected.getInt());
  }

  private static int crc(byte[] bytes, int from, int length) {
    CRC32 crc = new CRC32();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }

  private static int shift(int crc) {
    return SHIFTS[crc & 0xFF]
        ^ SHIFTS[256 + (crc >>> 8 & 0xFF)]
        ^ SHIFTS[512 + (crc >>> 16 & 0xFF)]
        ^ SHIFTS[768 + (crc >>> 24)];
  }

  private static int shiftSlowly(int crc) {
    int shifted = crc;
    for (int bit = 0; bit < CHUNK_BYTES * Byte.SIZE; bit++) {
      shifted = (shifted >>> 1) ^ (-(shifted & 1) & POLYNOMIAL);
    }
    return shifted;
  }
}
