package io.arraylane.testing;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.Arraylane;
import io.arraylane.Duplicate;
import io.arraylane.Nearest;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Makes each call of the Java API once, for the tests of every kind of session. */
public final class EveryCall {
  // No name may be taken for SQL, a parameter or a format.
  private static final String V = "v'); :k %s ?";

  private EveryCall() {}

  public static void check(SparkSession spark) {
    Dataset<Row> rows =
        spark
            .sql("SELECT id, id % 2 AS odd, array(float(id * id), 0F) AS v FROM range(5)")
            .withColumnRenamed("v", V);
    Nearest nearest =
        Nearest.by("l2", V)
            .where("id <> id_right")
            .exclude(spark.sql("SELECT 4 AS id, 3 AS id_right"))
            .score("d")
            .rank("n");
    Dataset<Row> joined = Arraylane.nearestJoin(rows, rows, 2, nearest).where("id = 4");
    assertThat(lines(joined, "n", "id_right", "d")).containsExactly("1 | 2 | 12.0", "2 | 1 | 15.0");
    Dataset<Row> hits = Arraylane.search(rows, V, new float[] {8, 0}, 2, "l2", 0.9);
    assertThat(TestSpark.lines(hits.select("id", "score"))).containsExactly("3 | 1.0", "2 | 4.0");

    Duplicate rule = Duplicate.distance(V, 3);
    assertThat(lines(Arraylane.duplicateGroups(rows, "id", rule), "group"))
        .containsExactly("0", "0", "0", "3", "4");
    Dataset<Row> kept = Arraylane.deduplicate(rows, rule.orderBy(col("id").desc())).select("id");
    assertThat(TestSpark.lines(kept)).containsExactlyInAnyOrder("0", "2", "3", "4");
    assertThat(Plans.metric(kept, "ArraylaneDuplicates", "pairs")).isPositive();
    assertThat(
            lines(Arraylane.duplicates(rows, rule.against(rows.where("id = 4"))), "id", "id_right"))
        .containsExactly("1 | 2", "4 | 4");
    Dataset<Row> assigned = Arraylane.assignClusters(rows, V, Arraylane.kmeans(rows, V, 1));
    assertThat(lines(assigned.where("id = 4"), "cluster", "distance")).containsExactly("0 | 10.0");
    assertThat(lines(Arraylane.kmeans(rows, V, 1), "centroid", "size"))
        .containsExactly("[6.0, 0.0] | 5");
  }

  private static List<String> lines(Dataset<Row> rows, String... columns) {
    return TestSpark.lines(rows.selectExpr(columns)).stream().sorted().toList();
  }
}
