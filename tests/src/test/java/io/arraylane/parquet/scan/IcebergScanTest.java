package io.arraylane.parquet.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.S3Server;
import io.arraylane.testing.SqlWorker;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Iceberg on Spark 4.0 and on S3. TableFormatsTest has it on Spark 4.1 and a local disk. */
@Tag("matrix")
class IcebergScanTest {
  private static final String ROWS =
      """
      SELECT id, id AS version, sha2(string(id), 512) AS body,
        transform(sequence(1, 64), i -> float(hash(id, i))) AS v, named_struct('n', id) AS s, 0 AS part
      FROM range(0, %d, 1, %d)
      """;

  private static S3Server store;
  private static SqlWorker spark;

  @BeforeAll
  static void start() throws IOException {
    store = new S3Server();
    spark =
        new SqlWorker(
            // Iceberg needs a newer AWS SDK than Hadoop brings, so its own comes first.
            Jvm.spark("4.0.5", "org.apache.iceberg:iceberg-aws-bundle:1.12.0")
                .alongside(Jvm.withS3("4.0.5", "3.4.1", store))
                .with(store.s3aOptions())
                .alongside(
                    Jvm.spark("4.0.5", "org.apache.iceberg:iceberg-spark-runtime-4.0_2.13:1.12.0"))
                .withJar()
                .withoutC2()
                .with(
                    "-Dspark.sql.shuffle.partitions=1",
                    // Or only the first of two queries would read the deletes.
                    "-Dspark.sql.iceberg.executor-cache.enabled=false",
                    "-Dspark.sql.extensions=io.arraylane.ArraylaneExtensions,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"),
            "spark");
    addCatalog("ice");
    // The same tables, read without Hadoop.
    addCatalog(
        "direct",
        "io-impl=org.apache.iceberg.aws.s3.S3FileIO",
        "s3.endpoint=" + store.endpoint(),
        "s3.path-style-access=true",
        "s3.access-key-id=dummy",
        "s3.secret-access-key=dummy",
        "client.region=us-east-1");
  }

  private static void addCatalog(String name, String... settings) {
    String set = "SET `spark.sql.catalog." + name + "%s` = %s";
    spark.run(set.formatted("", "org.apache.iceberg.spark.SparkCatalog"));
    spark.run(set.formatted(".type", "hadoop"));
    spark.run(set.formatted(".warehouse", "s3a://" + S3Server.BUCKET + "/warehouse"));
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      spark.run(set.formatted("." + parts[0], parts[1]));
    }
  }

  @AfterAll
  static void stop() throws IOException {
    try (S3Server unused = store) {
      spark.close();
    }
  }

  @Test
  void aKeyedJoinPrunesPartitions() {
    spark.run(
        "CREATE TABLE ice.db.parts USING iceberg PARTITIONED BY (k) AS SELECT int(id % 3) AS k, array(float(id)) AS v FROM range(9)");
    String join =
        "SELECT r.v FROM VALUES (1, array(5F)) l(k, v) JOIN ice.db.parts r ON l.k = r.k AND nearest_by(array_distance(l.v, r.v), 1)";
    assertThat(spark.run(join).rows()).containsExactly("[4.0]");
    assertThat(spark.run("EXPLAIN " + join).rows().get(0))
        .contains("RuntimeFilters: [dynamicpruning");
  }

  @Test
  void costsAreIcebergs() {
    create(
        "wide",
        "'write.parquet.row-group-size-bytes' = '200000', 'write.delete.mode' = 'merge-on-read'",
        8000,
        1);
    for (String table : new String[] {"ice.db.wide", "direct.db.wide"}) {
      ReadCost all = ours("SELECT sum(hash(*)) FROM " + table);
      ours("SELECT sum(hash(v)) FROM " + table);
      // The name of the filter's column starts with the list's.
      ReadCost pruned =
          ours(
              "SELECT sum(hash(v)) FROM %s WHERE version = 7777 AND v IS NOT NULL"
                  .formatted(table));
      assertThat(pruned.bytes()).isLessThan(all.bytes() / 3);
    }
    spark.run("DELETE FROM ice.db.wide WHERE id % 7 = 0 OR id BETWEEN 1000 AND 4000");
    ours("SELECT sum(hash(id, v)) FROM ice.db.wide");
    ours("SELECT sum(hash(s, v)) FROM ice.db.wide");
    spark.run("WRITE deleteByEquality iceberg - ice.db.wide: SELECT id FROM range(0, 8000, 5)");
    assertThat(spark.run("SELECT count(v) FROM ice.db.wide WHERE id % 5 = 0").rows())
        .containsExactly("0");
    ours("SELECT sum(hash(body, v)) FROM ice.db.wide");
  }

  @Test
  void orcIsLeftToIceberg() {
    create(
        "orc", "'write.format.default' = 'orc', 'read.orc.vectorization.enabled' = 'true'", 9, 1);
    String query = "SELECT count(*), sum(size(v)) FROM ice.db.orc";
    assertThat(isOurs(query)).isFalse();
    assertThat(spark.run(query).rows()).containsExactly("9 | 576");

    spark.run("ALTER TABLE ice.db.orc SET TBLPROPERTIES ('write.format.default' = 'parquet')");
    spark.run("INSERT INTO ice.db.orc " + ROWS.formatted(91, 1));
    assertThat(spark.run(query).rows()).containsExactly("100 | 6400");
  }

  @Test
  void manySmallFilesAreLeftToIceberg() {
    create("small", "'write.distribution-mode' = 'none'", 33, 33);
    assertThat(isOurs("SELECT v FROM ice.db.small")).isFalse();
    ours("SELECT sum(hash(v)) FROM ice.db.small WHERE id < 5");
  }

  @Test
  void shortListsAreOursOnlyBesideColumnsThatComeInBatches() {
    spark.run(
        "CREATE TABLE ice.db.short USING iceberg AS SELECT id, struct(id) AS s, array(id, 1) AS v FROM range(0, 60000, 1, 1)");
    ours("SELECT sum(hash(id, v)) FROM ice.db.short");
    assertThat(isOurs("SELECT s, v FROM ice.db.short")).isFalse();
  }

  private static void create(String name, String properties, int rows, int files) {
    spark.run(
        "CREATE TABLE ice.db.%s USING iceberg PARTITIONED BY (part) TBLPROPERTIES (%s) AS %s"
            .formatted(name, properties, ROWS.formatted(rows, files)));
  }

  private static ReadCost ours(String query) {
    assertThat(isOurs(query)).as(query).isTrue();
    return ReadCost.compare(spark, store, query);
  }

  private static boolean isOurs(String query) {
    return spark.run("EXPLAIN " + query).rows().get(0).contains("lists by Arraylane");
  }
}
