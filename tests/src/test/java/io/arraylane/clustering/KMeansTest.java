package io.arraylane.clustering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.Arraylane;
import io.arraylane.Nearest;
import io.arraylane.config.Settings;
import io.arraylane.interop.Scala;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;

class KMeansTest {
  private final SparkSession spark = TestSpark.newSession();

  /** FLOAT around any one origin cannot tell the centroids of a far city apart. */
  @Test
  void citiesOnThreeContinentsAreEachDividedWell() {
    Dataset<Row> rows =
        vectors(
            "array(float(array(48.85, -33.87, 40.71)[int(id % 3)] + 0.02 * randn(1)),"
                + " float(array(2.35, 151.21, -74.01)[int(id % 3)] + 0.02 * randn(2)))",
            9_000);
    double inertia = checkSizes(rows, Arraylane.kmeans(rows, "v", 30).collectAsList());
    // The best 10 centroids leave 0.328 of the variance of one axis of a normal distribution.
    assertThat(inertia / 9_000 / (0.02 * 0.02)).isLessThan(0.34);
  }

  @Test
  void aSampleFindsEveryClusterThoughGroupsCutThroughSome() {
    Dataset<Row> rows =
        vectors("array(id % 10 + rand(1) / 3, id div 10 % 10 + rand(2) / 3)", 10_000);
    assertThat(Arraylane.kmeans(rows, "v", 100).collectAsList())
        .extracting(row -> row.getLong(2))
        .hasSize(100)
        .containsOnly(100L);
  }

  @Test
  void manyClustersInSmallBlocksAreExactAndSurviveLostFiles() {
    Dataset<Row> rows = vectors("array(rand(1), rand(2))", 6_000).repartition(3);
    spark.conf().set(Settings.BATCH_BYTES, "512b");
    MapOutputTrackerMaster tracker =
        (MapOutputTrackerMaster) spark.sparkContext().env().mapOutputTracker();
    List<Object> earlier = Scala.list(tracker.shuffleStatuses().keys());
    Dataset<Row> clusters = Arraylane.kmeans(rows, "v", 1_000, "l2", 2, 0);
    List<Row> found = clusters.collectAsList();
    // Even hexagons would leave 0.16 / k of a uniform square. So few rows can be fitted better.
    assertThat(checkSizes(rows, found) / 6_000).isLessThan(0.12 / 1_000);
    // The count scores every pair, and each of the two steps under a third of them.
    assertThat(pairs(clusters) / 6e6).isBetween(1.1, 1.67);
    Scala.list(tracker.shuffleStatuses().keys()).stream()
        .filter(shuffle -> !earlier.contains(shuffle))
        .forEach(shuffle -> tracker.unregisterAllMapAndMergeOutput((Integer) shuffle));
    assertThat(clusters.collectAsList()).isEqualTo(found);
    // Each action resets the metric, so this shows that it was all computed again.
    assertThat(pairs(clusters) / 6e6).isBetween(1.1, 1.67);
  }

  @Test
  void aQueryThatReadsNoSizesGetsTheSameCentroidsWithoutTheCount() {
    Dataset<Row> rows = vectors("array(rand(1), rand(2))", 6_000);
    spark.conf().set(Settings.BATCH_BYTES, "512b");
    Dataset<Row> counted = Arraylane.kmeans(rows, "v", 900, "l2", 1, 0);
    Dataset<Row> uncounted = counted.select("cluster", "centroid");
    assertThat(uncounted.collectAsList())
        .isEqualTo(
            counted.collectAsList().stream()
                .map(row -> RowFactory.create(row.get(0), row.get(1)))
                .toList());
    // The check scores at most four rows for each cluster, in place of every row.
    assertThat(pairs(counted) - pairs(uncounted)).isGreaterThanOrEqualTo((6_000 - 4 * 900) * 900L);

    Dataset<Row> repeats = vectors("array(id % 50)", 6_000);
    assertThatThrownBy(() -> Arraylane.kmeans(repeats, "v", 900).select("centroid").collect())
        .hasMessageContaining("distinct");
  }

  /** The cosines of these rows with all the centroids are equal to within FLOAT's rounding. */
  @Test
  void assignedRowsAddUpToTheSizesWhereDirectionsAreClose() {
    Dataset<Row> rows = vectors("array(float(1 + id % 3), float(rand(1) / 1e4))", 500);
    Dataset<Row> centres = TestSpark.parquetCopy(Arraylane.kmeans(rows, "v", 5, "cosine", 2, 0));
    assertThat(
            TestSpark.lines(
                Arraylane.assignClusters(rows, "v", centres).groupBy("cluster").count()))
        .containsExactlyInAnyOrderElementsOf(TestSpark.lines(centres.drop("centroid")));
  }

  @Test
  void aCentroidsNearestOtherIsFoundInTheSameResult() {
    Dataset<Row> centres =
        Arraylane.kmeans(spark.sql("SELECT array(id) AS v FROM range(3)"), "v", 3);
    assertThat(
            Arraylane.nearestJoin(
                    centres,
                    centres,
                    1,
                    Nearest.by("l2", "centroid").where("cluster <> cluster_right"))
                .count())
        .isEqualTo(3);
  }

  @Test
  void cancellingStopsTheSeeding() {
    SparkContext context = spark.sparkContext();
    List<String> jobs = new CopyOnWriteArrayList<>();
    SparkListener canceller =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            jobs.add(job.properties().getProperty("spark.job.description", ""));
          }

          @Override
          public void onTaskStart(SparkListenerTaskStart task) {
            if (jobs.contains("mine, kmeans: choosing seeds")) {
              context.cancelJobGroup("seeding");
            }
          }
        };
    context.addSparkListener(canceller);
    context.setJobGroup("seeding", "mine", false);
    try {
      Dataset<Row> rows = spark.sql("SELECT array(sin(id), cos(3 * id)) AS v FROM range(50000)");
      assertThatThrownBy(() -> Arraylane.kmeans(rows, "v", 5_000).collect())
          .hasMessageContaining("cancelled");
    } finally {
      context.clearJobGroup();
      context.removeSparkListener(canceller);
    }
    assertThat(jobs).noneMatch(job -> job.contains("kmeans: step"));
  }

  @Test
  void plansAreTheSameJustIfTheirArgumentsAre() {
    SparkPlan plan = plan("'a', 2");
    assertThat(plan.sameResult(plan("'a', 2"))).isTrue();
    assertThat(List.of("'b', 2", "'a', 3", "'a', 2, seed => 1", "'a', 2, 'cosine'"))
        .noneMatch(other -> plan.sameResult(plan(other)));
  }

  private SparkPlan plan(String arguments) {
    return spark
        .sql(
            "SELECT * FROM kmeans(TABLE(SELECT array(id) AS a, array(-id) AS b FROM range(9)), %s)"
                .formatted(arguments))
        .queryExecution()
        .sparkPlan();
  }

  private Dataset<Row> vectors(String vector, int count) {
    return TestSpark.parquetCopy(spark.range(0, count, 1, 2).selectExpr(vector + " AS v"));
  }

  private static long pairs(Dataset<Row> clusters) {
    return Plans.metric(clusters, "ArraylaneKMeans", "pairs");
  }

  /** Holds the clusters' sizes to those that brute force gives, and returns the inertia. */
  private static double checkSizes(Dataset<Row> rows, List<Row> clusters) {
    List<double[]> centroids = clusters.stream().map(row -> doubles(row, 1)).toList();
    long[] sizes = new long[centroids.size()];
    double inertia = 0;
    for (Row row : rows.collectAsList()) {
      double[] vector = doubles(row, 0);
      double least = Double.POSITIVE_INFINITY;
      int nearest = -1;
      for (int cluster = 0; cluster < sizes.length; cluster++) {
        double square = 0;
        for (int i = 0; i < vector.length; i++) {
          square += Math.pow(vector[i] - centroids.get(cluster)[i], 2);
        }
        nearest = square < least ? cluster : nearest;
        least = Math.min(least, square);
      }
      sizes[nearest]++;
      inertia += least;
    }
    assertThat(clusters.stream().mapToLong(row -> row.getLong(2)).toArray())
        .isEqualTo(sizes)
        .doesNotContain(0);
    return inertia;
  }

  private static double[] doubles(Row row, int column) {
    return row.<Number>getList(column).stream().mapToDouble(Number::doubleValue).toArray();
  }
}
