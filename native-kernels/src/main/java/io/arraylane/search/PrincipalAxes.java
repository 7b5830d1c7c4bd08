package io.arraylane.search;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Panels;
import io.arraylane.kernel.Reductions;
import io.arraylane.kernel.Tiles;
import io.arraylane.vector.Primitive;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The directions along which embeddings are longest, by orthogonal iteration. */
final class PrincipalAxes {
  /** How many rows are best added at a time. */
  static final int BATCH_ROWS = 256;

  // Axes whose variances are close converge slowly, but then it matters little which comes first.
  private static final int ITERATIONS = 5;

  private final int size;
  private final Kernels kernels;

  // The sums of the products of each two coordinates.
  private final float[][] moments;
  private int rowCount;

  PrincipalAxes(int size, Kernels kernels) {
    this.size = size;
    this.kernels = kernels;
    moments = new float[size][size];
  }

  /** Takes finite rows. Each counts as if it had length 1, so that no outlier decides. */
  void add(List<float[]> rows) {
    float[][] columns = new float[size][rows.size()];
    for (int r = 0; r < rows.size(); r++) {
      float[] row = rows.get(r);
      double norm = Math.sqrt(FloatGeometry.dot(kernels.reductions(), row, 0, row, 0, size));
      for (int i = 0; i < size && norm > 0; i++) {
        columns[i][r] = (float) (row[i] * (1 / norm));
      }
    }
    Panels panels = Panels.of(kernels.tiles(), rows.size(), columns);
    float[][] products = new float[Tiles.ROWS][size];
    for (int from = 0; from < size; from += Tiles.ROWS) {
      float[][] some = Arrays.copyOfRange(columns, from, Math.min(size, from + Tiles.ROWS));
      panels.multiply(some, some.length, products);
      for (int r = 0; r < some.length; r++) {
        addTo(moments[from + r], products[r]);
      }
    }
    rowCount += rows.size();
  }

  private static void addTo(float[] sums, float[] terms) {
    for (int i = 0; i < sums.length; i++) {
      sums[i] += terms[i];
    }
  }

  /** Orthonormal to within the rounding to FLOAT, whatever the rows were. */
  float[][] first(int count) {
    for (int i = 0; i < size; i++) {
      // Keeps the axes independent where the rows span fewer dimensions.
      moments[i][i] += 1e-4f * (float) (1 + rowCount);
    }
    Panels panels = Panels.of(kernels.tiles(), size, moments);
    Random random = new Random(0);
    double[][] axes = new double[count][];
    Arrays.setAll(axes, unused -> random.doubles(size, -1, 1).toArray());
    float[][] images = new float[count][size];
    for (int iteration = 0; iteration < ITERATIONS; iteration++) {
      panels.multiply(narrow(axes), count, images);
      for (int axis = 0; axis < count; axis++) {
        Operand.widen(Primitive.FLOAT, images[axis], 0, axes[axis], size);
      }
      orthonormalize(axes, kernels.reductions());
    }
    // One pass leaves errors that grow with the spread of the variances; a second removes them.
    orthonormalize(axes, kernels.reductions());
    return narrow(axes);
  }

  /** About how many multiplications it takes to find so many axes. */
  static double cost(int rows, int size, int count) {
    return (double) size * size * rows + (double) ITERATIONS * size * count * (size + 8.0 * count);
  }

  private static void orthonormalize(double[][] axes, Reductions sums) {
    for (int at = 0; at < axes.length; at++) {
      double[] axis = axes[at];
      for (int earlier = 0; earlier < at; earlier++) {
        subtract(axis, axes[earlier], sums.dot(axis, 0, axes[earlier], 0, axis.length));
      }
      DoubleGeometry.normalize(axis, 0, axis.length, sums.dot(axis, 0, axis, 0, axis.length), axis);
    }
  }

  private static void subtract(double[] axis, double[] other, double share) {
    for (int i = 0; i < axis.length; i++) {
      axis[i] -= share * other[i];
    }
  }

  private static float[][] narrow(double[][] axes) {
    float[][] narrow = new float[axes.length][axes[0].length];
    for (int axis = 0; axis < axes.length; axis++) {
      Operand.narrow(axes[axis], narrow[axis], narrow[axis].length);
    }
    return narrow;
  }
}
