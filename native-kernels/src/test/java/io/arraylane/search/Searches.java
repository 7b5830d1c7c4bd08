package io.arraylane.search;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.function.metric.Cosine;
import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.InnerProduct;
import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/** What the tests of the search share. A row's number and its payload are its position. */
final class Searches {
  static final List<Metric> METRICS =
      List.of(
          new InnerProduct(false),
          new InnerProduct(true),
          new EuclideanDistance(),
          new Cosine(false),
          new Cosine(true));

  private static final double[] SCALES = {1, 1, 1e-8, 1e-22, 1e-41, 1e8, 1e14, 3e37, 1e-170, 1e170};
  private static final double[] ODDITIES = {Double.NaN, Double.POSITIVE_INFINITY, 1e30, -0.0};

  private Searches() {}

  static Measure measure(Metric metric, Primitive precision, Kernels kernels) {
    int size = ANY_SIZE;
    PairScorer scorer =
        new CalculatorScorer(
            new EmbeddingCalculator(metric, precision, size, kernels),
            (left, right) -> new IllegalArgumentException(left + " and " + right));
    return new Measure(metric, size, scorer, kernels);
  }

  /** Rows {@code [from, to)}. The smallest double stands for a NULL element. */
  static SearchRows<Integer> rows(
      Primitive precision, List<double[]> embeddings, int from, int to) {
    SearchRows<Integer> rows = new SearchRows<>(precision);
    for (int row = from; row < Math.min(to, embeddings.size()); row++) {
      double[] values = embeddings.get(row);
      if (values == null) {
        rows.embeddings().addNull();
      } else {
        byte[] states = new byte[values.length];
        states[0] = values[0] == Double.MIN_VALUE ? Validity.NULL : Validity.VALID;
        rows.embeddings()
            .add(FlatVector.of(Primitive.DOUBLE, values).withValidity(Validity.of(states)));
      }
      rows.add(row, new double[] {term(row)}, row);
    }
    return rows;
  }

  static SearchRows<Integer> rows(Primitive precision, List<double[]> embeddings) {
    return rows(precision, embeddings, 0, embeddings.size());
  }

  static double term(int row) {
    return row == 17 ? Double.NaN : Hashing.fraction(row);
  }

  static Double score(
      Measure measure, SearchRows<?> lefts, int left, SearchRows<?> rights, int right) {
    return lefts.embeddings().isNull(left) || rights.embeddings().isNull(right)
        ? null
        : measure.scorer().score(lefts.embeddings(), left, rights.embeddings(), right);
  }

  /** Embeddings that vary ever less along ever more directions, as real ones do. */
  static Supplier<double[]> structured(Random random, int size, double origin) {
    double[][] directions = new double[12][];
    Arrays.setAll(directions, unused -> random.doubles(size, -1, 1).toArray());
    return () -> {
      double[] values = random.doubles(size, origin - 0.02, origin + 0.02).toArray();
      for (int d = 0; d < directions.length; d++) {
        double weight = random.nextGaussian() / (1 + d);
        for (int i = 0; i < size; i++) {
          values[i] += weight * directions[d][i];
        }
      }
      return values;
    };
  }

  /** Clouds of duplicates and near-duplicates around two points, which may be far off. */
  static Supplier<double[]> awkward(Random random, int size) {
    double scale = SCALES[random.nextInt(SCALES.length)];
    double spread = new double[] {1, 1, 0.1, 1e-3, 3e-7, 1e-12, 0}[random.nextInt(7)];
    double[][] points = {
      random.doubles(size, -1, 1).toArray(), random.doubles(size, -1, 1).toArray()
    };
    return () -> {
      double[] point = points[random.nextInt(2)];
      double factor = random.nextInt(10) == 0 ? SCALES[random.nextInt(SCALES.length)] : scale;
      double[] vector =
          Arrays.stream(point).map(x -> (x + spread * random.nextGaussian()) * factor).toArray();
      switch (random.nextInt(30)) {
        case 0 -> vector = null;
        case 1 -> vector[0] = Double.MIN_VALUE;
        case 2 -> Arrays.fill(vector, 0);
        case 3 -> vector[size / 2] = ODDITIES[random.nextInt(ODDITIES.length)];
        default -> {}
      }
      return vector;
    };
  }
}
