package io.arraylane.dedup;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.arraylane.Arraylane;
import io.arraylane.Duplicate;
import io.arraylane.config.Settings;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class DeduplicationTest {
  private static final String OPERATOR = "ArraylaneDuplicates";
  private static final AtomicInteger CALLS = new AtomicInteger();

  private final SparkSession spark = TestSpark.newSession();
  private final long seed = Long.getLong("seed", 1);

  @Test
  @Tag("matrix")
  void denseClustersInSmallTasksGiveTheResultOfGoingThroughTheRows() {
    // Blocks of 32 KB: several tasks and ranges, and one row of each cluster admitted at first.
    spark.conf().set(Settings.BATCH_BYTES, "64b");
    Points points = Points.random(seed, 900, 2);
    Dataset<Row> table = points.table(spark);
    Dataset<Row> removed = Arraylane.duplicates(table, Points.orderedRule());
    points.assertSurvivors(Points.byId(removed, "id_right"), List.of());
    Dataset<Row> grouped = Arraylane.duplicateGroups(table, "id", Points.rule());
    assertThat(Points.byId(grouped, "group")).isEqualTo(points.groups());
    // Sparse rows would take three searches here: the sample, the self-join, and one for the
    // copies.
    assertThat(Plans.metric(removed, OPERATOR, "searches"))
        .as("more rows were admitted")
        .isGreaterThan(6);
    assertThat(Plans.metric(grouped, OPERATOR, "searches"))
        .as("clusters were compared")
        .isGreaterThan(5);
  }

  @Test
  void aCorpusComesFirstAndIsNotChanged() {
    Points points = Points.random(seed, 300, 30);
    Points corpus =
        new Points(
            Points.random(seed + 1, 20, 10).all.stream()
                .map(each -> new Points.Point(-1 - each.id(), each.key(), each.quality(), each.v()))
                .toList());
    Duplicate rule = Points.orderedRule().against(corpus.table(spark).drop("quality"));
    assertThat(Points.ids(Arraylane.deduplicate(points.table(spark), rule)))
        .isEqualTo(points.kept(corpus.all));
    Map<Long, Long> survivors =
        Points.byId(Arraylane.duplicates(points.table(spark), rule), "id_right");
    points.assertSurvivors(survivors, corpus.all);
    assertThat(survivors.values()).anyMatch(id -> id < 0).anyMatch(id -> id >= 0);
  }

  @Test
  void nearCopiesAndCopiesDoNotMakeAllTheirPairs() {
    Dataset<Row> rows =
        spark.sql("SELECT id, array(1F, float(id % 30000) / 3e6F, 0F) AS v FROM range(40000)");
    Duplicate rule = Duplicate.similarity("v", 0.99);
    Dataset<Row> groups = Arraylane.duplicateGroups(rows, "id", rule).groupBy("group").count();
    assertThat(TestSpark.lines(groups)).containsExactly("0 | 40000");
    Dataset<Row> kept = Arraylane.deduplicate(rows, rule.orderBy(col("id").desc()));
    assertThat(Points.ids(kept)).containsExactly(39999L);
    for (Dataset<Row> query : List.of(groups, kept)) {
      // All would be 800 million.
      assertThat(Plans.metric(query, OPERATOR, "pairs")).isBetween(1L, 1_500_000L);
    }
  }

  @Test
  void aCloudThatIsWiderThanTheThresholdDoesNotMakeAllItsPairs() {
    // Three lines of length 25, with 5 million pairs. The ends of the first two just touch.
    Dataset<Row> rows =
        spark.sql(
            "SELECT id, array(array(0, 25.99, 60)[int(id % 3)] + id / 800, 0) AS v FROM range(20000)");
    Dataset<Row> groups =
        Arraylane.duplicateGroups(rows, "id", Duplicate.distance("v", 1)).groupBy("group").count();
    assertThat(TestSpark.lines(groups)).containsExactlyInAnyOrder("0 | 13334", "2 | 6666");
    assertThat(Plans.metric(groups, OPERATOR, "pairsFound")).isBetween(1L, 200_000L);
  }

  @Test
  void theInputIsComputedOnce() {
    UDF1<Long, double[]> model =
        id -> {
          CALLS.incrementAndGet();
          return new double[] {id + Math.random() * 1e-6};
        };
    Dataset<Row> rows =
        spark
            .range(200)
            .withColumn(
                "v", udf(model, DataTypes.createArrayType(DataTypes.DoubleType)).apply(col("id")));
    Duplicate rule = Duplicate.distance("v", 0.1).orderBy(col("v"));
    CALLS.set(0);
    assertThat(Arraylane.deduplicate(rows, rule).count()).isEqualTo(200);
    assertThat(CALLS).hasValue(200);
    rule.against(spark.sql("SELECT array(7D) AS v"));
    assertThat(Points.ids(Arraylane.deduplicate(rows, rule))).hasSize(199).doesNotContain(7L);
    assertThat(CALLS).hasValue(400);
  }

  @Test
  void aStreamIsToldToUseForeachBatch() {
    Dataset<Row> stream =
        spark.readStream().format("rate").load().selectExpr("value", "array(value) AS v");
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Arraylane.deduplicate(stream, Duplicate.distance("v", 1).orderBy(col("value"))))
        .withMessageContaining("In foreachBatch");
  }
}
