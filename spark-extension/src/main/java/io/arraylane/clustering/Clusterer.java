package io.arraylane.clustering;

import io.arraylane.clustering.StoredVectors.Selection;
import io.arraylane.interop.Iterators;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.KMeans;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Jobs;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;

/**
 * The driver's part of k-means, which only decides what job is next. It stores the input, chooses
 * seeds, takes Lloyd's steps on growing samples, and counts every row by its nearest centroid.
 */
final class Clusterer {
  private static final int MAX_ELEMENTS = 1 << 28;

  // Each step's sample is twice the last. The mean of n rows adds 1/n to the inertia.
  private static final int FIRST_ROWS_PER_CLUSTER = 64;
  private static final int LAST_ROWS_PER_CLUSTER = 256;

  // A step is followed by another only if it saved a share of the inertia that is worth its
  // multiplications. So small inputs go on until next to nothing moves. On the same rows, a step
  // saves only a fraction of what the one before did.
  private static final double GAIN_PER_MULTIPLICATION = 1.25e-12;
  private static final double SUFFICIENT_GAIN = 0.15;

  // Reading and adding up a row costs about as much as scoring it against so many centroids.
  private static final int ROW_COST = 200;

  // A huge input goes to its buckets in runs of consecutive rows, which are often alike. So the
  // sample takes only one row in so many from the buckets that it reads.
  private static final int THINNING = 64;

  private final SparkContext context;
  private final SQLMetric pairs;
  private final String description;

  Clusterer(SparkContext context, SQLMetric pairs) {
    this.context = context;
    this.pairs = pairs;
    String users = context.getLocalProperty("spark.job.description");
    description = (users == null ? "" : users + ", ") + "kmeans: ";
  }

  /** The centroids. An id is a cluster's number. If {@code needsSizes}, a weight is its size. */
  StoredVectors run(
      SparkPlan input,
      Attribute column,
      KMeans.Options options,
      boolean needsSizes,
      Kernels kernels) {
    StoredVectors rows =
        stage("reading the vectors", () -> InputVectors.store(input, column, options, kernels));
    long elements = (long) options.k() * rows.setup().size();
    if (elements > MAX_ELEMENTS) {
      throw Setup.error(
          "k times the vectors' size must be at most %d, but is %d", MAX_ELEMENTS, elements);
    }
    StoredVectors training = stage("sampling", () -> trainingRows(rows));
    Centroids seeds = stage("choosing seeds", () -> Centroids.of(Seeding.seeds(training), pairs));
    boolean maySkipCount = !needsSizes && NearestMembers.areWorthChecking(rows);
    LloydStep last = train(seeds, training, maySkipCount);
    if (maySkipCount
        && stage("checking for empty clusters", () -> NearestMembers.fillEveryCluster(last))) {
      return last.centroids().vectors();
    }
    return stage("counting the clusters' rows", () -> count(last.centroids(), rows));
  }

  private static double sampleSize(Setup setup, double perCluster) {
    return perCluster
        * Math.max(setup.k(), (double) setup.cheapRows() / FIRST_ROWS_PER_CLUSTER + 8);
  }

  /** All the rows, or a sample that is stored apart if they are many more than training needs. */
  private static StoredVectors trainingRows(StoredVectors rows) {
    Setup setup = rows.setup();
    double wanted = sampleSize(setup, LAST_ROWS_PER_CLUSTER);
    if ((double) rows.count() < 8 * wanted) {
      return rows;
    }
    Selection sample = rows.sample(wanted, THINNING * wanted);
    int buckets = Math.min(Cluster.MAX_BUCKETS, 8 * setup.cluster().tasksFor(setup.bytes(wanted)));
    // The ids change, or the next sample would pick by the same hash as this one.
    return StoredVectors.write(
        rows.split(sample, setup.cluster().tasksFor(setup.bytes(wanted / sample.share()))),
        List.of(rows),
        buckets,
        0,
        (task, part, counters) ->
            Iterators.each(
                rows.read(part),
                row ->
                    new StoredVector(
                        2 * row.id() + 1, Hashing.part(row.id(), buckets), row.vector(), 1, 0)));
  }

  private LloydStep train(Centroids seeds, StoredVectors rows, boolean keepsNearest) {
    Setup setup = rows.setup();
    int steps = setup.options().iterations();
    double largest = Math.min((double) rows.count(), sampleSize(setup, LAST_ROWS_PER_CLUSTER));
    double size = sampleSize(setup, FIRST_ROWS_PER_CLUSTER);
    Centroids centroids = seeds;
    for (int step = 1; ; step++, size *= 2) {
      boolean isLargest = size >= largest || step == steps;
      Selection sample = rows.sample(isLargest ? largest : size);
      Centroids before = centroids;
      LloydStep done =
          stage(
              "step %d of at most %d".formatted(step, steps),
              () -> LloydStep.move(before, rows, sample, keepsNearest && isLargest));
      centroids = done.centroids();
      double work = largest * setup.size() * (centroids.scoredPerRow() + ROW_COST);
      if (step == steps
          || (isLargest
              && done.gain() <= Math.min(SUFFICIENT_GAIN, work * GAIN_PER_MULTIPLICATION))) {
        return done;
      }
    }
  }

  private static StoredVectors count(Centroids trained, StoredVectors rows) {
    LloydStep counted = LloydStep.count(trained, rows);
    while (counted.empty() > 0) {
      counted = LloydStep.count(EmptyClusters.refill(counted, rows), rows);
    }
    return counted.centroids().vectors();
  }

  private <T> T stage(String name, Supplier<T> jobs) {
    return Jobs.describing(context, description + name, jobs);
  }
}
