package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Iceberg and Delta, loaded before and after us. */
@Tag("matrix")
class TableFormatsTest {
  private static final String OURS = "io.arraylane.ArraylaneExtensions";
  private static final String MERGE =
      "MERGE INTO %s t USING (SELECT * FROM VALUES %s s(id, v)) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void icebergHoldsAPlainList(boolean oursFirst) throws IOException {
    Jvm jvm =
        Jvm.spark("4.1.2", "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0")
            .with(
                "-Dspark.sql.catalog.ice=org.apache.iceberg.spark.SparkCatalog",
                "-Dspark.sql.catalog.ice.type=hadoop",
                "-Dspark.sql.catalog.ice.warehouse=" + TestSpark.newFolder());
    try (SqlWorker spark =
        start(
            jvm, "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions", oursFirst)) {
      createWriteMergeAndSearch(spark, "ice.db.t", "iceberg");
      spark.run("ALTER TABLE ice.db.t WRITE ORDERED BY id");
      spark.run("INSERT INTO ice.db.t VALUES (9, array(1))");
      assertThat(spark.run("SELECT DISTINCT typeof(v) FROM ice.db.t").rows())
          .containsExactly("array<float>");
      assertThat(spark.attempt("SELECT array_norm(v::FLOAT[768]) FROM ice.db.t").message())
          .contains("expected size 768, but found size 1");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deltaKeepsAndEnforcesTheSize(boolean oursFirst) throws IOException {
    Jvm jvm =
        Jvm.spark("4.1.2", "io.delta:delta-spark_4.1_2.13:4.4.1")
            .with(
                "-Dspark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
                "-Dspark.databricks.delta.snapshotPartitions=1");
    try (SqlWorker spark = start(jvm, "io.delta.sql.DeltaSparkSessionExtension", oursFirst)) {
      createWriteMergeAndSearch(spark, "t", "delta");
      for (String wrong :
          List.of(
              "INSERT INTO t VALUES (9, array(1))",
              "INSERT OVERWRITE t VALUES (9, array(1F))",
              "UPDATE t SET v = array(1F)",
              MERGE.formatted("t", "(1, array(1F))"),
              MERGE.formatted("t", "(9, array(1F))"))) {
        assertThat(spark.attempt(wrong).message())
            .as(wrong)
            .contains("expected size 768, but found size 1");
      }
      assertThat(spark.run("SELECT typeof(v), count(*) FROM t GROUP BY 1").rows())
          .containsExactly("float[768] | 3");
      spark.run("ALTER TABLE t ADD COLUMN added INT[2]");
      assertThat(spark.run("DESCRIBE t").rows())
          .contains("v | float[768] | NULL", "added | array<int> | NULL");
    }
  }

  private static void createWriteMergeAndSearch(SqlWorker spark, String table, String format) {
    spark.run("CREATE TABLE %s (id INT, v FLOAT[768]) USING %s".formatted(table, format));
    spark.run("INSERT INTO %s SELECT id, array_repeat(id, 768) FROM range(1, 4)".formatted(table));
    spark.run(
        MERGE.formatted(
            table, "(3, array_repeat(9F, 768)::FLOAT[768]), (4, array_repeat(4F, 768))"));
    spark.run("DELETE FROM %s WHERE id = 2".formatted(table));
    assertThat(
            spark
                .run(
                    "SELECT id FROM %s ORDER BY array_distance(v, array_repeat(8, 768)) NULLS LAST LIMIT 2"
                        .formatted(table))
                .rows())
        .containsExactly("3", "4");
    assertThat(
            spark
                .run(
                    "SELECT a.id, b.id FROM %s a JOIN %1$s b ON nearest_by(array_distance(a.v, b.v), 1) AND a.id <> b.id ORDER BY 1"
                        .formatted(table))
                .rows())
        .containsExactly("1 | 4", "3 | 4", "4 | 1");
  }

  private static SqlWorker start(Jvm jvm, String theirs, boolean oursFirst) {
    String extensions = oursFirst ? OURS + "," + theirs : theirs + "," + OURS;
    return new SqlWorker(
        jvm.withJar()
            .with(
                "-XX:TieredStopAtLevel=1",
                "-Dspark.sql.shuffle.partitions=2",
                "-Dspark.sql.extensions=" + extensions),
        "spark");
  }
}
