package io.arraylane.index;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Finds how far rows must search to reach a recall, from the true matches of a sample of them. How
 * far is measured by one number, the radius, and a larger radius finds all that a smaller one does.
 */
public final class Calibrator {
  // A sample that is luckier than this comes about once in 160.
  private static final double STANDARD_ERRORS = 2.5;

  /**
   * One sampled row.
   *
   * @param radii for some of its true matches, the least radius that finds each. It may be infinite
   * @param weight how many true matches those stand for
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Row(float[] radii, double weight) {
    double found(float radius) {
      int found = 0;
      for (float needed : radii) {
        found += needed <= radius ? 1 : 0;
      }
      return weight * found / radii.length;
    }
  }

  /** The share of the true matches that were found for so many sampled rows. */
  public record Estimate(double recall, double standardError, int rows) {
    /** For each row, how many matches were found, and how many there are. */
    public static Estimate of(double[] found, double[] exist) {
      double total = Arrays.stream(exist).sum();
      int rows = (int) Arrays.stream(exist).filter(count -> count > 0).count();
      if (rows == 0) {
        return new Estimate(1, 0, 0);
      }
      double recall = Arrays.stream(found).sum() / total;
      // Rows were sampled, not pairs, and a row's matches tend to be found or missed together.
      double variance =
          IntStream.range(0, found.length)
              .mapToDouble(row -> Math.pow(found[row] - recall * exist[row], 2))
              .sum();
      return new Estimate(recall, Math.sqrt(variance) / total, rows);
    }

    /** What the recall of all rows is very likely to reach. */
    public double lowerLimit() {
      // A few rows may show no miss at all, and so no variance, by luck.
      return recall - Math.max(STANDARD_ERRORS * standardError, 3.0 / rows);
    }

    /** What it is very unlikely to exceed. */
    public double upperLimit() {
      return recall + Math.max(STANDARD_ERRORS * standardError, 3.0 / rows);
    }
  }

  private final List<Row> rows;

  public Calibrator(List<Row> rows) {
    this.rows = rows.stream().filter(row -> row.radii().length > 0).toList();
  }

  public Estimate estimate(float radius) {
    return Estimate.of(
        rows.stream().mapToDouble(row -> row.found(radius)).toArray(),
        rows.stream().mapToDouble(Row::weight).toArray());
  }

  /** The least radius whose estimate passes the test, or infinity if none does. */
  public float leastRadius(Predicate<Estimate> suffices) {
    double[] radii =
        DoubleStream.concat(
                DoubleStream.of(0),
                rows.stream()
                    .flatMapToDouble(
                        row ->
                            IntStream.range(0, row.radii().length)
                                .mapToDouble(at -> row.radii()[at])))
            .filter(Double::isFinite)
            .sorted()
            .toArray();
    int low = 0;
    int high = radii.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (suffices.test(estimate((float) radii[middle]))) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low == radii.length ? Float.POSITIVE_INFINITY : (float) radii[low];
  }
}
