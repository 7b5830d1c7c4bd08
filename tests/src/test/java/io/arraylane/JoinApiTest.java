package io.arraylane;

import static io.arraylane.functions.array_cosine_similarity;
import static io.arraylane.functions.array_distance;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.testing.EveryCall;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class JoinApiTest {
  private static final String JOIN = "ArraylaneNearestJoin";
  private static final String POINTS =
      "SELECT id, g, if(x IS NULL, NULL, array(float(x), 0F)) AS v"
          + " FROM VALUES (1, 'a', 0), (2, 'a', 1), (3, 'b', 3), (4, 'a', 7), (5, 'a', NULL) t(id, g, x)";

  private final SparkSession spark = TestSpark.newSession();
  private final Dataset<Row> points = spark.sql(POINTS);

  @Test
  void aSelfJoinNeedsNoRenaming() {
    Nearest nearest =
        Nearest.by("l2", "v").on("g").where("id <> id_right").how("left").score("d").rank("n");
    Dataset<Row> joined = Arraylane.nearestJoin(points, points, 2, nearest);
    assertThat(joined.columns()).containsExactly("id", "g", "v", "id_right", "v_right", "d", "n");
    Dataset<Row> pairs = joined.select("id", "id_right", "d", "n");
    assertThat(TestSpark.lines(pairs))
        .containsExactlyInAnyOrder(
            "1 | 2 | 1.0 | 1",
            "1 | 4 | 7.0 | 2",
            "2 | 1 | 1.0 | 1",
            "2 | 4 | 6.0 | 2",
            "3 | NULL | NULL | NULL",
            "4 | 2 | 6.0 | 1",
            "4 | 1 | 7.0 | 2",
            "5 | NULL | NULL | NULL");
    assertThat(Plans.names(pairs)).containsOnlyOnce(JOIN);
  }

  @Test
  void aLaterFilterOnAHiddenColumnKeepsTheRankAndTheGroups() {
    Dataset<Row> first = spark.sql(POINTS).where("id = 1");
    Nearest nearest = Nearest.by("l2", "v").per("g");
    assertThat(
            TestSpark.lines(
                Arraylane.nearestJoin(first, points, 1, nearest)
                    .where(points.col("id").gt(1))
                    .select("id_right")))
        .containsExactly("3");
    assertThat(
            TestSpark.lines(
                Arraylane.nearestJoin(first, points, 2, nearest.rank("n"))
                    .where(points.col("id").gt(1))
                    .select("id_right", "n")))
        .containsExactlyInAnyOrder("2 | 2", "3 | 1");
  }

  @Test
  void anArgumentMayBeComputedFromAnother() {
    Dataset<Row> centres =
        points
            .groupBy(col("g").as("team"))
            .agg(org.apache.spark.sql.functions.max("v").as("centre"));
    Nearest nearest = Nearest.by("l2", "centre", "v").rank("n");
    assertThat(
            TestSpark.lines(
                Arraylane.nearestJoin(centres, points, 1, nearest).select("team", "id")))
        .containsExactlyInAnyOrder("a | 4", "b | 3");
    Dataset<Row> seen = points.where("id >= 3").select(col("g").as("team"), col("id"));
    assertThat(
            TestSpark.lines(
                Arraylane.nearestJoin(centres, points, 1, nearest.exclude(seen))
                    .select("team", "id")))
        .containsExactlyInAnyOrder("a | 3", "b | 2");
    Duplicate rule =
        Duplicate.distance("v", 0)
            .orderBy(col("id"))
            .against(centres.select(col("centre").as("v")));
    assertThat(TestSpark.lines(Arraylane.deduplicate(points, rule).select("id")))
        .containsExactlyInAnyOrder("1", "2", "5");
    assertThat(TestSpark.lines(Arraylane.duplicates(points, rule).select("id")))
        .containsExactlyInAnyOrder("3", "4");
  }

  @Test
  void ranksFollowTheScoresDirectionForEachOfEqualRows() {
    Dataset<Row> twice = spark.sql("SELECT array(1F, 0F) AS v, map(1, 2) AS m FROM range(2)");
    Dataset<Row> items = spark.sql("SELECT id, array(1F, float(id)) AS v FROM range(5)");
    Nearest nearest =
        Nearest.by(lit(1).minus(array_cosine_similarity(col("v"), col("v_right")))).rank("n");
    assertThat(TestSpark.lines(Arraylane.nearestJoin(twice, items, 2, nearest).select("id", "n")))
        .containsExactlyInAnyOrder("0 | 1", "1 | 2", "0 | 1", "1 | 2");
  }

  @Test
  void aMatrixOfQueriesWorksWithoutTheExtension() {
    SparkSession plain = TestSpark.newStockSession();
    Arraylane.register(plain);
    float[][] queries = {{1, 0}, {-1, 0}};
    Nearest nearest = Nearest.by("inner_product", "v").score("s").rank("n");
    Dataset<Row> joined = Arraylane.nearestJoin(queries, plain.sql(POINTS), 2, nearest);
    assertThat(joined.columns()).containsExactly("query", "id", "g", "v", "s", "n");
    assertThat(TestSpark.lines(joined.select("query", "id", "n")))
        .containsExactlyInAnyOrder("0 | 4 | 1", "0 | 3 | 2", "1 | 1 | 1", "1 | 2 | 2");
  }

  @Test
  void aScoreThatTellsTheSidesApartKeepsTheirNames() {
    Dataset<Row> left = points.where("id = 3").as("a");
    Nearest nearest = Nearest.by(array_distance(col("a.v"), col("b.v"))).where("a.id <> b.id");
    Dataset<Row> joined =
        Arraylane.nearestJoin(left, points.as("b"), 1, nearest.score("d").rank("n"));
    assertThat(TestSpark.lines(joined.select("a.id", "b.id", "d", "n")))
        .containsExactly("3 | 2 | 2.0 | 1");
  }

  @Test
  void columnsOfTwoViewsOfOneTableAreReadAsInAnyJoin() {
    Dataset<Row> some = points.where("id < 3");
    Nearest other = Nearest.by("l2", "v").where(some.col("id").notEqual(points.col("id")));
    assertThat(
            TestSpark.lines(Arraylane.nearestJoin(some, points, 1, other).select("id", "id_right")))
        .containsExactlyInAnyOrder("1 | 2", "2 | 1");
    Nearest unclear = Nearest.by("l2", "v").where(some.col("id").lt(points.col("id")));
    assertThatThrownBy(() -> Arraylane.nearestJoin(some, points, 1, unclear))
        .hasMessageContaining("ambiguous");
    assertThatThrownBy(
            () -> Arraylane.nearestJoin(some, points, 1, Nearest.by("l2", "v").where("di > 0")))
        .hasMessageContaining("UNRESOLVED_COLUMN")
        .hasMessageContaining("`di`");
  }

  @Test
  void everyCallWorksAfterRegisterAlone() {
    SparkSession plain = TestSpark.newStockSession();
    Arraylane.register(plain);
    EveryCall.check(plain);
    plain.sql(POINTS).createOrReplaceTempView("points");
    assertThat(
            TestSpark.lines(
                plain.sql("SELECT id FROM search(TABLE(points), 'v', array(6, 0), 2, 'l2')")))
        .containsExactly("4", "3");
  }

  @Test
  void everyCallWorksWithTheExtension() {
    EveryCall.check(spark);
  }

  @Test
  void wrongCallsSayWhatToPass() {
    Map<String, ThrowingCallable> calls =
        Map.of(
            "[cosine, hamming, inner_product, jaccard, l1, l2, maxsim]",
                () -> Arraylane.nearestJoin(points, points, 1, Nearest.by("dot", "v")),
            "at most 1",
                () -> Arraylane.nearestJoin(points, points, 1, Nearest.by("l2", "v").recall(95)),
            "no column w among [id, g, v]",
                () -> Arraylane.nearestJoin(points, points, 1, Nearest.by("l2", "w")),
            "array of numbers",
                () -> Arraylane.nearestJoin(points, points, 1, Nearest.by("l2", "g")),
            "a new column",
                () -> Arraylane.nearestJoin(points, points, 1, Nearest.by("l2", "v").rank("ID")),
            "from -1 to 1",
                () -> Arraylane.deduplicate(points, Duplicate.similarity("v", Double.NaN)),
            "at least 0", () -> Arraylane.duplicates(points, Duplicate.distance("v", -1)),
            "order_by", () -> Arraylane.deduplicate(points, Duplicate.distance("v", 1)));
    calls.forEach(
        (advice, call) ->
            assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(advice));
  }
}
