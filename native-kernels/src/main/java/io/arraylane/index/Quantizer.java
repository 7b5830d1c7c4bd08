package io.arraylane.index;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Reductions;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;

/**
 * Encodes a point in four bits a dimension, as its residual to a centroid. Not for two threads.
 *
 * <p>An entry is the row's address (8 bytes), a scale and an error (a FLOAT each), and the codes.
 * Byte i holds element i in its low bits, and element i + n in its high bits, for n bytes. Code c
 * stands for {@code (c - 7.5) * scale}. As in RaBitQ, the scale makes the error orthogonal to the
 * residual, so that estimated distances have no bias.
 */
public final class Quantizer {
  private static final int SCALE = Long.BYTES;
  private static final int ERROR = SCALE + Float.BYTES;
  private static final int CODES = ERROR + Float.BYTES;
  private static final float MIDDLE = 7.5f;

  // The step, in standard deviations, with which 16 levels fit a normal distribution best.
  private static final double STEP = 0.3352;

  // The compiler knows the length of a constant array, and so tests no index.
  private static final float[] LEVELS = new float[16];

  static {
    IntStream.range(0, LEVELS.length).forEach(code -> LEVELS[code] = code - MIDDLE);
  }

  private final int size;
  private final int half;
  private final Reductions sums;
  private final float[] residual;
  private final float[] levels;

  public Quantizer(int dimensions, Kernels kernels) {
    size = dimensions;
    half = (size + 1) / 2;
    sums = kernels.reductions();
    residual = new float[2 * half];
    levels = new float[2 * half];
  }

  public static int entryBytes(int dimensions) {
    return CODES + (dimensions + 1) / 2;
  }

  public int entryBytes() {
    return entryBytes(size);
  }

  public byte[] encode(long address, float[] point, float[] centroid) {
    for (int i = 0; i < size; i++) {
      residual[i] = point[i] - centroid[i];
    }
    double square = sums.dot(residual, 0, residual, 0, size);
    byte[] entry = new byte[entryBytes()];
    ByteBuffer header = ByteBuffer.wrap(entry).putLong(address);
    if (square < Float.MIN_NORMAL) {
      return entry;
    }
    float perStep = (float) (1 / (STEP * Math.sqrt(square / size)));
    for (int i = 0; i < half; i++) {
      int low = Math.max(0, Math.min(15, (int) (residual[i] * perStep + 8)));
      int high = Math.max(0, Math.min(15, (int) (residual[i + half] * perStep + 8)));
      entry[CODES + i] = (byte) (low | high << 4);
      levels[i] = low - MIDDLE;
      levels[i + half] = high - MIDDLE;
    }
    double scale = square / sums.dot(residual, 0, levels, 0, size);
    double error = scale * scale * sums.dot(levels, 0, levels, 0, size) - square;
    header.putFloat((float) scale).putFloat((float) Math.sqrt(Math.max(0, error)));
    return entry;
  }

  /**
   * Writes the residual that the entry at this offset stands for. {@code residual} has room for one
   * more element, which may be overwritten.
   */
  public void decode(ByteBuffer entries, int offset, float[] residual) {
    float scale = entries.getFloat(offset + SCALE);
    byte[] bytes = entries.array();
    int start = entries.arrayOffset() + offset + CODES;
    for (int i = 0; i < half; i++) {
      int pair = bytes[start + i];
      residual[i] = LEVELS[pair & 15] * scale;
      residual[i + half] = LEVELS[pair >> 4 & 15] * scale;
    }
  }

  /** The same residual as a new point, which ends in 1. */
  public float[] point(ByteBuffer entries, int offset) {
    float[] point = new float[size + 1];
    decode(entries, offset, point);
    point[size] = 1;
    return point;
  }

  public static long address(ByteBuffer entries, int offset) {
    return entries.getLong(offset);
  }

  /** The distance between the point and what its codes stand for. */
  static float error(ByteBuffer entries, int offset) {
    return entries.getFloat(offset + ERROR);
  }
}
