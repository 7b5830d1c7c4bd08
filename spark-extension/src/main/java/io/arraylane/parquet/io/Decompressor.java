package io.arraylane.parquet.io;

import io.arraylane.vector.Buffer;
import io.arraylane.vector.Primitive;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.EnumMap;
import java.util.Map;
import net.jpountz.lz4.LZ4Factory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.compress.CodecPool;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ParquetDecodingException;
import org.xerial.snappy.Snappy;

/**
 * Decompresses a page straight into a reused buffer. Parquet's own decompressors stage each page
 * through two more, and allocate whatever size its header claims.
 */
public final class Decompressor {
  // The most that either format can expand: 3 bytes give 64, and 1 byte gives 255.
  private static final int SNAPPY_RATIO = 22;
  private static final int LZ4_RATIO = 255;

  private final Configuration conf;
  private final Map<CompressionCodecName, CompressionCodec> streamCodecs =
      new EnumMap<>(CompressionCodecName.class);

  public Decompressor(Configuration conf) {
    this.conf = conf;
  }

  public boolean supports(CompressionCodecName codec) {
    return codec == CompressionCodecName.UNCOMPRESSED
        || conf.getClassByNameOrNull(codec.getHadoopCompressionCodecClassName()) != null;
  }

  /** The {@code size} bytes that {@code source} stands for, in {@code target} or in place. */
  public Bytes decompress(CompressionCodecName codec, Bytes source, int size, Buffer target) {
    if (codec == CompressionCodecName.UNCOMPRESSED) {
      return source;
    }
    if (size == 0) {
      return source.take(0);
    }
    try {
      if (size < 0 || size > Integer.MAX_VALUE - 2 * Bytes.PADDING) {
        throw new IOException("the size is impossible");
      }
      byte[] plain =
          switch (codec) {
            case SNAPPY -> snappy(source, size, reserve(source, size, SNAPPY_RATIO, target));
            case LZ4_RAW -> lz4(source, size, reserve(source, size, LZ4_RATIO, target));
            case LZ4 -> framedLz4(source, size, reserve(source, size, LZ4_RATIO, target));
            default -> stream(codec, source, size, target);
          };
      return new Bytes(plain, 0, size);
    } catch (IOException | RuntimeException e) {
      throw new ParquetDecodingException(
          "a %s page does not decompress to its %d bytes".formatted(codec, size), e);
    }
  }

  private static byte[] reserve(Bytes source, int size, int ratio, Buffer target)
      throws IOException {
    if (size > (long) source.remaining() * ratio) {
      throw new IOException("it has only %d bytes".formatted(source.remaining()));
    }
    return target.bytes(size + Bytes.PADDING);
  }

  private static byte[] snappy(Bytes source, int size, byte[] plain) throws IOException {
    // The native code trusts the length in the stream, and would write past the array.
    requireSize(
        Snappy.uncompressedLength(source.array(), source.position(), source.remaining()), size);
    Snappy.uncompress(source.array(), source.position(), source.remaining(), plain, 0);
    return plain;
  }

  private static byte[] lz4(Bytes source, int size, byte[] plain) throws IOException {
    requireSize(lz4Block(source, plain, 0, size), size);
    return plain;
  }

  /** Hadoop's framing: a plain length, then sized blocks until it is reached, and again. */
  private static byte[] framedLz4(Bytes source, int size, byte[] plain) throws IOException {
    int done = 0;
    while (done < size) {
      long frameEnd = done + Integer.toUnsignedLong(Integer.reverseBytes(source.readInt()));
      while (done < Math.min(frameEnd, size)) {
        done += lz4Block(source.take(Integer.reverseBytes(source.readInt())), plain, done, size);
      }
    }
    return plain;
  }

  private static int lz4Block(Bytes block, byte[] plain, int from, int end) {
    return LZ4Factory.fastestInstance()
        .safeDecompressor()
        .decompress(block.array(), block.position(), block.remaining(), plain, from, end - from);
  }

  /** These formats can expand without bound, so the buffer grows only as bytes arrive. */
  private byte[] stream(CompressionCodecName name, Bytes source, int size, Buffer target)
      throws IOException {
    CompressionCodec codec = streamCodecs.computeIfAbsent(name, this::newCodec);
    org.apache.hadoop.io.compress.Decompressor state = CodecPool.getDecompressor(codec);
    try (InputStream in =
        codec.createInputStream(
            new ByteArrayInputStream(source.array(), source.position(), source.remaining()),
            state)) {
      byte[] plain = null;
      for (int done = 0; done < size; ) {
        int end = (int) Math.min(size, 2L * Math.max(done, source.remaining()) + 1024);
        plain = (byte[]) target.grow(Primitive.BYTE, end + Bytes.PADDING, done);
        requireSize(done + in.readNBytes(plain, done, end - done), end);
        done = end;
      }
      return plain;
    } finally {
      CodecPool.returnDecompressor(state);
    }
  }

  private CompressionCodec newCodec(CompressionCodecName name) {
    return (CompressionCodec)
        ReflectionUtils.newInstance(
            conf.getClassByNameOrNull(name.getHadoopCompressionCodecClassName()), conf);
  }

  private static void requireSize(int found, int expected) throws IOException {
    if (found != expected) {
      throw new IOException("it holds %d bytes".formatted(found));
    }
  }
}
