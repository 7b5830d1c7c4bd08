package io.arraylane.benchmark;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Panels;
import io.arraylane.kernel.ShortTiles;
import io.arraylane.kernel.Tiles;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * All inner products among some FLOAT[384] rows, packing included, beside the processor's peak.
 * Read the lines that end in {@code multiplyAdds}: they count those for each nanosecond.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-modules=jdk.incubator.vector")
public class TileBenchmark {
  private static final int SIZE = 384;
  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
  private static final int PEAK_STEPS = 100_000;

  // As in a search, the right rows come in batches that fit the second-level cache.
  private static final int FLOAT_BATCH = 192;
  private static final int SHORT_BATCH = 2 * FLOAT_BATCH;

  /** What a benchmark has done. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.OPERATIONS)
  public static class Work {
    public long multiplyAdds;
  }

  /** The rows of one cell of an approximate join, and those of a large block. */
  @State(Scope.Thread)
  public static class Rows {
    @Param({"384", "3840"})
    public int count;

    float[][] floats;
    int[][] words;

    @Setup
    public void fill() {
      Random random = new Random(1);
      floats = new float[count][SIZE];
      words = new int[count][SIZE / 2];
      ShortTiles tiles = Kernels.FASTEST.shortTiles();
      for (int row = 0; row < count; row++) {
        for (int i = 0; i < SIZE; i++) {
          floats[row][i] = (float) random.nextGaussian();
        }
        tiles.round(floats[row], SIZE, tiles.largestFactor(floats[row], SIZE), words[row]);
      }
    }
  }

  private final Tiles tiles = Kernels.FASTEST.tiles();
  private final ShortTiles shortTiles = Kernels.FASTEST.shortTiles();
  private final int width = tiles.width();
  private final Panels floatPanels = new Panels(tiles, SIZE);
  private final int[][] shortPanels = new int[SHORT_BATCH / width][SIZE / 2 * width];
  private final float[] products = new float[Tiles.ROWS * width];
  private final short[] sums = new short[2 * products.length];

  @Benchmark
  public float[] floats(Rows rows, Work work) {
    for (int batch = 0; batch < rows.count; batch += FLOAT_BATCH) {
      floatPanels.clear();
      Arrays.stream(rows.floats, batch, batch + FLOAT_BATCH).forEach(floatPanels::add);
      for (int row = 0; row < rows.count; row += Tiles.ROWS) {
        float[][] some = Arrays.copyOfRange(rows.floats, row, row + Tiles.ROWS);
        for (int panel = 0; panel < floatPanels.panelCount(); panel++) {
          tiles.multiply(floatPanels.panel(panel), some, SIZE, products);
        }
      }
    }
    work.multiplyAdds += (long) rows.count * rows.count * SIZE;
    return products;
  }

  @Benchmark
  public float[] shorts(Rows rows, Work work) {
    for (int batch = 0; batch < rows.count; batch += SHORT_BATCH) {
      for (int at = 0; at < SHORT_BATCH; at++) {
        ShortTiles.pack(rows.words[batch + at], shortPanels[at / width], at % width, width);
      }
      for (int row = 0; row < rows.count; row += ShortTiles.ROWS) {
        int[][] some = Arrays.copyOfRange(rows.words, row, row + ShortTiles.ROWS);
        for (int[] panel : shortPanels) {
          shortTiles.multiply(panel, some, SIZE, sums, products);
        }
      }
    }
    work.multiplyAdds += (long) rows.count * rows.count * SIZE;
    return products;
  }

  /** Fused multiply-adds of floats that never leave the registers. Ten keep two units busy. */
  @Benchmark
  public float floatPeak(Work work) {
    FloatVector x = FloatVector.fromArray(FLOATS, products, 0);
    FloatVector a = x.add(1);
    FloatVector b = x.add(2);
    FloatVector c = x.add(3);
    FloatVector d = x.add(4);
    FloatVector e = x.add(5);
    FloatVector f = x.add(6);
    FloatVector g = x.add(7);
    FloatVector h = x.add(8);
    FloatVector i = x.add(9);
    FloatVector j = x.add(10);
    for (int step = 0; step < PEAK_STEPS; step++) {
      a = x.fma(x, a);
      b = x.fma(x, b);
      c = x.fma(x, c);
      d = x.fma(x, d);
      e = x.fma(x, e);
      f = x.fma(x, f);
      g = x.fma(x, g);
      h = x.fma(x, h);
      i = x.fma(x, i);
      j = x.fma(x, j);
    }
    work.multiplyAdds += 10L * PEAK_STEPS * FLOATS.length();
    return a.add(b).add(c).add(d).add(e).add(f).add(g).add(h).add(i).add(j).lane(0);
  }
}
