package io.arraylane.vectorindex;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.S3Server;
import io.arraylane.testing.S3Server.Answer;
import io.arraylane.testing.S3Server.Request;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The life of an index in an object store, on the oldest Spark. */
@Tag("matrix")
class IndexOnS3Test {
  private static final String TABLE = "parquet.`s3a://%s/t`".formatted(S3Server.BUCKET);
  private static final String SEARCH =
      "SELECT id FROM (SELECT %s AS q) JOIN t ON nearest_by(array_distance(q, v), 3, 0.95) ORDER BY id"
          .formatted(TableModel.vector("5", -1));

  @Test
  void aQueryMakesFewRequestsAndSurvivesFaults() throws IOException {
    Path folder = TestSpark.newPath();
    TestSpark.newStockSession()
        .sql(IndexedFolder.rows(0, 30_000))
        .write()
        .option("parquet.page.size", 4096)
        .option("parquet.enable.dictionary", false)
        .parquet(folder.toString());
    try (S3Server store = new S3Server();
        SqlWorker spark =
            new SqlWorker(
                Jvm.withS3("4.0.5", "3.4.1", store)
                    .withExtension()
                    .withoutC2()
                    .with("-Dspark.hadoop.fs.s3a.vectored.read.min.seek.size=1K"),
                "spark")) {
      long tableBytes =
          store.putFiles("t", folder).stream().mapToLong(key -> store.get(key).length).sum();
      spark.run(
          "CREATE TEMP VIEW t USING parquet OPTIONS (path 's3a://%s/t')"
              .formatted(S3Server.BUCKET));
      List<String> exact = spark.run(SEARCH.replace("0.95", "1")).rows();
      store.takeRequests();
      spark.run("CREATE VECTOR INDEX i ON %s (v) OPTIONS (metric = 'l2')".formatted(TABLE));
      List<String> written =
          store.takeRequests().stream()
              .filter(each -> each.method().equals("PUT") && each.key().contains("_index."))
              .map(Request::key)
              .toList();
      assertThat(written)
          .doesNotHaveDuplicates()
          .hasSizeLessThan(8)
          .last()
          .asString()
          .endsWith(".manifest");

      assertThat(spark.run("EXPLAIN " + SEARCH).rows().get(0)).contains(IndexedFolder.OPERATOR);
      store.takeRequests();
      assertThat(spark.run(SEARCH).rows()).isEqualTo(exact);
      List<Request> requests = store.takeRequests();
      // One for each cell that it probes, of 346, and a few for each of the two data files.
      assertThat(requests).filteredOn(each -> each.key().contains(".part-")).hasSizeLessThan(50);
      assertThat(requests).filteredOn(each -> !each.key().contains(".part-")).hasSizeLessThan(28);
      assertThat(
              requests.stream()
                  .filter(each -> each.key().endsWith(".parquet"))
                  .mapToLong(each -> each.end() - each.start())
                  .sum())
          .as(requests.toString())
          .isLessThan(tableBytes / 3);

      Set<Request> seen = new HashSet<>();
      store.misbehave(
          each ->
              each.key().contains("_index.") && seen.size() < 3 && seen.add(each)
                  ? Answer.CUT
                  : Answer.WHOLE);
      assertThat(spark.run(SEARCH).rows()).isEqualTo(exact);
      assertThat(seen).hasSize(3);

      written.stream()
          .filter(key -> key.contains(".part-"))
          .forEach(key -> store.put(key, new byte[store.get(key).length / 2]));
      assertThat(spark.run(SEARCH).rows()).isEqualTo(exact);
      spark.run("REFRESH VECTOR INDEX i ON " + TABLE);
      assertThat(spark.run(SEARCH).rows()).isEqualTo(exact);
      spark.run("DROP VECTOR INDEX i ON " + TABLE);
      assertThat(spark.run("SHOW VECTOR INDEXES ON " + TABLE).rows()).isEmpty();
      assertThat(spark.run("SELECT count(*) FROM " + TABLE).rows()).containsExactly("30000");
    }
  }
}
