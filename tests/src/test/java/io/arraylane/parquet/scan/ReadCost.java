package io.arraylane.parquet.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.S3Server;
import io.arraylane.testing.SqlWorker;
import java.util.List;

/** What a query gave, and what it asked of the store. */
record ReadCost(List<String> rows, long requests, long bytes) {
  /** Runs the query with our reader and without, and returns the first if it is no worse. */
  static ReadCost compare(SqlWorker spark, S3Server store, String query) {
    ReadCost ours = measure(spark, store, query);
    spark.run("SET spark.arraylane.parquet.enabled = false");
    ReadCost stock = measure(spark, store, query);
    spark.run("RESET spark.arraylane.parquet.enabled");
    ours.assertNoWorseThan(stock, query);
    return ours;
  }

  /** Only data files count: a table's own metadata is cached by whoever reads first. */
  private static ReadCost measure(SqlWorker spark, S3Server store, String query) {
    store.outdateCaches();
    store.takeRequests();
    List<String> rows = spark.run(query).rows();
    List<S3Server.Request> requests =
        store.takeRequests().stream().filter(each -> each.key().endsWith(".parquet")).toList();
    return new ReadCost(
        rows, requests.size(), requests.stream().mapToLong(r -> r.end() - r.start()).sum());
  }

  void assertNoWorseThan(ReadCost stock, String query) {
    assertThat(rows).as(query).isEqualTo(stock.rows);
    assertThat(requests).as("requests of " + query).isBetween(1L, stock.requests * 11 / 10);
    assertThat(bytes).as("bytes of " + query).isBetween(1L, stock.bytes * 11 / 10);
  }
}
