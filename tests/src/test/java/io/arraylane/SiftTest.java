package io.arraylane;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The published nearest neighbours of 3 queries among 5,000 SIFT descriptors. */
class SiftTest {
  private final SparkSession spark = TestSpark.newSession();
  private List<String> published;

  @BeforeEach
  void load() {
    Path folder = TestSpark.outsideData("sift5k");
    spark.read().parquet(folder.resolve("base.parquet").toString()).createOrReplaceTempView("base");
    spark
        .read()
        .parquet(folder.resolve("queries.parquet").toString())
        .createOrReplaceTempView("queries");
    Dataset<Row> csv =
        spark
            .read()
            .option("header", true)
            .csv(folder.resolve("published_neighbours.csv").toString());
    published = TestSpark.lines(csv.select(csv.columns()[0], csv.columns()[2]));
    assertThat(published).hasSize(60);
  }

  @Test
  void aSearchFindsThem() {
    List<String> found = new ArrayList<>();
    for (Row query : spark.sql("SELECT id, v FROM queries ORDER BY id").collectAsList()) {
      Dataset<Row> nearest =
          spark.sql(
              "SELECT :id, id FROM base ORDER BY array_distance(v, :v) NULLS LAST LIMIT 20",
              Map.of("id", query.get(0), "v", query.<Float>getList(1).toArray(new Float[0])));
      found.addAll(TestSpark.lines(nearest));
      assertThat(Plans.names(nearest)).contains("ArraylaneProject", "ArraylaneTopK");
    }
    assertThat(found).isEqualTo(published);
  }

  @Test
  void theJoinFindsThemByEachWayIn() {
    List<Dataset<Row>> joins = new ArrayList<>();
    joins.add(
        Arraylane.nearestJoin(
                spark.table("queries"),
                spark.table("base"),
                20,
                functions.array_distance(col("queries.v"), col("base.v")))
            .select("queries.id", "base.id"));
    joins.add(
        spark.sql(
            "SELECT q, b FROM (SELECT q.id AS q, b.id AS b, row_number() OVER (PARTITION BY q.id ORDER BY array_distance(q.v, b.v) NULLS LAST) AS n FROM queries q, base b) WHERE n <= 20"));
    if (TestSpark.isAtLeast("4.2")) {
      joins.add(
          spark.sql(
              "SELECT q.id, b.id FROM queries q JOIN base b EXACT NEAREST 20 BY DISTANCE array_distance(q.v, b.v)"));
      joins.add(
          spark.sql(
              "SELECT q.id, b.id FROM queries q JOIN base b APPROX NEAREST 20 BY DISTANCE vector_l2_distance(q.v, b.v)"));
    }
    for (Dataset<Row> join : joins) {
      assertThat(TestSpark.lines(join)).containsExactlyInAnyOrderElementsOf(published);
      assertThat(Plans.metric(join, "ArraylaneNearestJoin", "pairs")).isEqualTo(15_000);
    }
  }
}
