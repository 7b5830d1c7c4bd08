package io.arraylane.parquet.io;

import io.arraylane.vector.Buffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * A page that Snappy could not compress, as is usual for embeddings: a short head with the levels,
 * and then long literals. Those can be read where they lie, which saves a copy of every value.
 *
 * @param head the start of the page, decompressed
 * @param literals the rest, in order
 */
public record SnappyLiterals(Bytes head, List<Bytes> literals) {
  private static final int LONG_LITERAL = 4096;
  private static final int MAX_HEAD = 1 << 16;

  /** Nothing for any other page, nor for a damaged one, which Snappy's own decoder then reports. */
  public static Optional<SnappyLiterals> of(Bytes page, int size, Buffer target) {
    Bytes source = new Bytes(page.array(), page.position(), page.remaining());
    if (size < 4 * LONG_LITERAL || source.remaining() < size - size / 8) {
      return Optional.empty();
    }
    byte[] head = target.bytes(MAX_HEAD + Bytes.PADDING);
    List<Bytes> literals = new ArrayList<>();
    int headSize = 0;
    long total = 0;
    try {
      if (source.readVarLong() != size) {
        return Optional.empty();
      }
      while (source.remaining() > 0) {
        int tag = source.readByte();
        int kind = tag & 3;
        long length =
            kind == 1
                ? 4 + (tag >> 2 & 7)
                : 1 + (kind == 0 && tag >= 240 ? number(source, (tag >> 2) - 59) : tag >> 2);
        total += length;
        if (kind == 0 && (length >= LONG_LITERAL || !literals.isEmpty())) {
          literals.add(new Bytes(source.array(), source.skip(length), (int) length));
        } else if (!literals.isEmpty() || total > MAX_HEAD) {
          return Optional.empty();
        } else if (kind == 0) {
          System.arraycopy(source.array(), source.skip(length), head, headSize, (int) length);
          headSize = (int) total;
        } else {
          long back =
              kind == 1 ? (tag >> 5 << 8) | source.readByte() : number(source, kind == 2 ? 2 : 4);
          if (back == 0 || back > headSize) {
            return Optional.empty();
          }
          // Byte by byte, since a copy may overlap its own source.
          for (; headSize < total; headSize++) {
            head[headSize] = head[headSize - (int) back];
          }
        }
      }
    } catch (ParquetDecodingException damaged) {
      return Optional.empty();
    }
    if (total != size || literals.isEmpty()) {
      return Optional.empty();
    }
    // The last levels usually lie at the start of the first literal.
    int moved = Math.min(LONG_LITERAL, MAX_HEAD - headSize);
    System.arraycopy(source.array(), literals.get(0).skip(moved), head, headSize, moved);
    return Optional.of(new SnappyLiterals(new Bytes(head, 0, headSize + moved), literals));
  }

  private static long number(Bytes source, int bytes) {
    return Bytes.getLong(source.array(), source.skip(bytes)) & ((1L << (bytes * Byte.SIZE)) - 1);
  }
}
