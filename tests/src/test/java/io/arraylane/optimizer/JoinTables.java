package io.arraylane.optimizer;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.plan.NearestJoin;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Seeded tables l and r in two sessions: ours, and a plain one with our join turned off. In a
 * query, D is a distance and C a cosine: Spark's own where it has them, since those also give NaN.
 * To try other data, pass {@code -Dseed}.
 */
final class JoinTables {
  static final String JOIN = "ArraylaneNearestJoin";
  static final int LEFT_ROWS = 24;
  static final int RIGHT_ROWS = 1200;
  static final boolean USES_SPARKS = TestSpark.isAtLeast("4.2");

  static final SparkSession plainSession = TestSpark.newSession();
  static final SparkSession spark = TestSpark.newSession();

  private static final int SEED = Integer.getInteger("seed", 0);

  static {
    plainSession.conf().set(Settings.COLUMNAR, false);
    plainSession.conf().set("spark.sql.adaptive.enabled", false);
    // Such small queries spend their time on tasks and on compiling.
    for (SparkSession session : List.of(plainSession, spark)) {
      session.conf().set("spark.sql.shuffle.partitions", 1);
      session.conf().set("spark.sql.codegen.wholeStage", false);
    }
    vectors("l", LEFT_ROWS, 7);
    vectors("r", RIGHT_ROWS, 11);
  }

  private JoinTables() {}

  /** Some vectors repeat or have no score, and each other column has its type's awkward values. */
  private static void vectors(String name, int rows, int seed) {
    String sql =
        """
        SELECT int(id), nullif(int(id) % 5, 4) AS k,
          CASE id % 41 WHEN 2 THEN NULL WHEN 5 THEN array(1F, NULL, 0F) WHEN 8 THEN array(float('NaN'), 1F, 0F)
            WHEN 11 THEN array(0F, 0F, 0F) WHEN 13 THEN array(1F, 1F, 1F) WHEN 14 THEN array(1F, 1F, 1F)
            ELSE transform(array(1, 2, 3), i -> float(hash(id, i, SEED) / 2e9)) END AS v,
          CASE id % 297 WHEN 3 THEN NULL WHEN 4 THEN double('NaN') WHEN 6 THEN 0 ELSE hash(id, SEED) / 4e9 END AS w,
          array(0D, -0D, double('NaN'), -double('NaN'), NULL, 1D)[id % 6] AS f,
          array('a', 'A', 'b', NULL)[id % 4] AS s
        FROM range(ROWS)""";
    table(name, sql.replace("ROWS", "" + rows), seed);
  }

  /** Gives both sessions the rows of a query, in which SEED stands for a number. */
  static void table(String name, String sql, int seed) {
    TestSpark.parquetCopy(query(sql.replace("SEED", "" + (seed + 100 * SEED))))
        .createOrReplaceTempView(name);
    plainSession
        .createDataFrame(spark.table(name).collectAsList(), spark.table(name).schema())
        .createOrReplaceTempView(name);
  }

  /** Asserts that a query runs on our join, and gives the rows of a plain one. */
  static Dataset<Row> check(String sql, String plain) {
    List<String> expected = plainLines(plain);
    Dataset<Row> ours = query(sql);
    assertThat(sortedLines(ours)).isNotEmpty().isEqualTo(expected);
    assertThat(Plans.text(ours)).contains(JOIN).doesNotContain("no nearest join");
    return ours;
  }

  static List<String> plainLines(String sql) {
    Dataset<Row> oracle = plainSession.sql(spelt(sql));
    List<String> lines = sortedLines(oracle);
    assertThat(Plans.names(oracle)).doesNotContain(JOIN);
    return lines;
  }

  static List<String> sortedLines(Dataset<Row> rows) {
    return TestSpark.lines(rows).stream().sorted().toList();
  }

  static Dataset<Row> query(String sql) {
    return spark.sql(spelt(sql));
  }

  static String spelt(String sql) {
    return sql.replaceAll(
            "\\bD\\b", (USES_SPARKS ? "vector_l2_distance" : "array_distance") + "(l.v, r.v)")
        .replaceAll("\\bC\\b", (USES_SPARKS ? "vector" : "array") + "_cosine_similarity(r.v, l.v)");
  }

  static long count(String from) {
    return query("SELECT count(*) FROM " + from).first().getLong(0);
  }

  static NearestJoin logical(Dataset<Row> rows) {
    return (NearestJoin)
        rows.queryExecution().optimizedPlan().find(node -> node instanceof NearestJoin).get();
  }
}
