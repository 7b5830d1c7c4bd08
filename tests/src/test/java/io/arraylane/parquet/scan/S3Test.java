package io.arraylane.parquet.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.S3Server;
import io.arraylane.testing.S3Server.Answer;
import io.arraylane.testing.SqlWorker;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real S3A client, on a store that misbehaves. The oracle is Spark's own reader. */
@Tag("matrix")
class S3Test {
  // It leaves out a wide column, so that each row group takes a request of its own.
  private static final String VECTORS = "SELECT count(*), sum(hash(id, v)) FROM embeddings";
  private static final String STRINGS = "SELECT count(*), sum(hash(id, tags)) FROM embeddings";

  private S3Server store;
  private SqlWorker spark;
  private String key;
  private byte[] file;

  @ParameterizedTest
  @CsvSource({"4.3.0, 3.5.0, false", "4.0.5, 3.4.1, true"})
  void costsAndFaultsAreSparks(String sparkVersion, String hadoopVersion, boolean retriesCuts)
      throws IOException {
    try (S3Server server = new S3Server();
        SqlWorker worker =
            new SqlWorker(
                Jvm.withS3(sparkVersion, hadoopVersion, server).withExtension().withoutC2(),
                "spark")) {
      store = server;
      spark = worker;
      createTables();
      for (String scan : OrdinaryTables.SCANS) {
        assertThat(spark.run("EXPLAIN " + scan).rows().get(0).contains("lists by Arraylane"))
            .isEqualTo(OrdinaryTables.readsOurLists(scan));
        ReadCost.compare(spark, store, scan);
      }
      for (boolean ignoresCorruptFiles : List.of(false, true)) {
        spark.run("SET spark.sql.files.ignoreCorruptFiles = " + ignoresCorruptFiles);
        for (String query : List.of(VECTORS, STRINGS)) {
          survivesAsSparkDoes(query, ignoresCorruptFiles, retriesCuts);
        }
      }
      // Last, as the client slows down after it.
      for (boolean ignoresCorruptFiles : List.of(false, true)) {
        spark.run("SET spark.sql.files.ignoreCorruptFiles = " + ignoresCorruptFiles);
        assertThat(outcome(VECTORS, 1, () -> Answer.SLOW_DOWN)).startsWith("[8000 | ");
      }
    }
  }

  private void createTables() throws IOException {
    spark.run("SET spark.sql.files.minPartitionNum = 1");
    spark.run("SET spark.sql.adaptive.enabled = false");
    for (String name : OrdinaryTables.names()) {
      List<String> keys = store.putFiles(name, OrdinaryTables.folderOf(name));
      key = name.equals("embeddings") ? keys.get(0) : key;
      spark.run(
          "CREATE TEMP VIEW %s USING parquet OPTIONS (path 's3a://%s/%1$s')"
              .formatted(name, S3Server.BUCKET));
    }
    file = store.get(key);
  }

  private void survivesAsSparkDoes(String query, boolean ignoresCorruptFiles, boolean retriesCuts) {
    String whole = spark.run(query).rows().toString();
    assertThat(whole).startsWith("[8000 | ");
    // Hadoop 3.5 asks again only if the cut comes before the reader waits for those bytes. That is
    // a race, so there every such response is cut.
    String cut = outcome(query, retriesCuts ? 1 : Integer.MAX_VALUE, () -> Answer.CUT);
    assertThat(cut.equals(whole)).as(cut).isEqualTo(retriesCuts);
    String replaced =
        outcome(
            query,
            1,
            () -> {
              store.put(key, new byte[file.length]);
              return Answer.WHOLE;
            });
    assertThat(replaced).isNotEqualTo(whole);
    assertThat(replaced.startsWith("FAILED_READ_FILE")).isEqualTo(!ignoresCorruptFiles);
  }

  /** The rows, or the error's condition, which must be the same with our reader and without. */
  private String outcome(String query, int times, Supplier<Answer> fault) {
    String ours = attempt(query, times, fault);
    spark.run("SET spark.arraylane.parquet.enabled = false");
    String stock = attempt(query, times, fault);
    assertThat(ours).as(query).isEqualTo(stock);
    spark.run("RESET spark.arraylane.parquet.enabled");
    return ours;
  }

  /** The fault strikes the first requests that start in the second quarter of the file. */
  private String attempt(String query, int times, Supplier<Answer> fault) {
    store.outdateCaches();
    AtomicInteger struck = new AtomicInteger();
    store.misbehave(
        request ->
            request.start() * 4 / file.length == 1 && struck.getAndIncrement() < times
                ? fault.get()
                : Answer.WHOLE);
    SqlWorker.Reply reply = spark.attempt(query);
    assertThat(struck).hasPositiveValue();
    store.misbehave(request -> Answer.WHOLE);
    store.put(key, file);
    return reply.rows() == null ? reply.condition() : reply.rows().toString();
  }
}
