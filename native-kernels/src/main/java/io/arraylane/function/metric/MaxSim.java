package io.arraylane.function.metric;

import io.arraylane.kernel.DoubleGeometry;
import io.arraylane.kernel.FloatGeometry;

/**
 * Late interaction: the sum, over the embeddings of a, of the best inner product with one of b. An
 * argument holds its embeddings end to end, and then their size, as {@link FlattenRows} gives them.
 */
public record MaxSim() implements Metric {
  @Override
  public boolean isSimilarity() {
    return true;
  }

  @Override
  public int sizeOf(EmbeddingSlot argument) {
    return argument.last();
  }

  @Override
  public double ofDoubles(EmbeddingSlot a, EmbeddingSlot b) {
    int size = a.last();
    return sumOfBest(
        a,
        b,
        (i, j) ->
            DoubleGeometry.dot(
                a.sums, a.doubles(), a.doublesFrom + i, b.doubles(), b.doublesFrom + j, size));
  }

  @Override
  public double ofFloats(EmbeddingSlot a, EmbeddingSlot b) {
    int size = a.last();
    return sumOfBest(
        a,
        b,
        (i, j) ->
            FloatGeometry.dot(
                a.sums, a.floats, a.floatsFrom + i, b.floats, b.floatsFrom + j, size));
  }

  private interface Product {
    double of(int aFrom, int bFrom);
  }

  private static double sumOfBest(EmbeddingSlot a, EmbeddingSlot b, Product products) {
    int size = a.last();
    double sum = 0;
    boolean areFinite = true;
    for (int i = 0; i < a.size() - 1; i += size) {
      double best = Double.NEGATIVE_INFINITY;
      for (int j = 0; j < b.size() - 1; j += size) {
        double product = products.of(i, j);
        areFinite &= Double.isFinite(product);
        best = Math.max(best, product);
      }
      sum += best;
    }
    // A maximum would hide a product of minus infinity.
    return areFinite || (a.isFinite() && b.isFinite()) ? sum : Double.NaN;
  }
}
