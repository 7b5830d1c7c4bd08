package io.arraylane.parquet.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.testing.Plans;
import io.arraylane.testing.StoreFileSystem;
import io.arraylane.testing.TestSpark;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The reader on a file system for which each call is a request. S3Test has a real client. */
public class ObjectStoreTest {
  private static final String VECTORED = "parquet.hadoop.vectored.io.enabled";
  private static final String ALL = OrdinaryTables.SCANS.get(0);
  private static final SparkSession OURS = withTables(TestSpark.newSession());
  private static final SparkSession STOCK = withTables(TestSpark.newStockSession());

  private static SparkSession withTables(SparkSession spark) {
    spark.conf().set("fs.store.impl", StoreFileSystem.class.getName());
    spark.conf().set("fs.store.impl.disable.cache", true);
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    spark.conf().set("spark.sql.adaptive.enabled", false);
    for (String name : OrdinaryTables.names()) {
      spark
          .read()
          .parquet("store://" + OrdinaryTables.folderOf(name))
          .createOrReplaceTempView(name);
    }
    return spark;
  }

  @AfterEach
  void reset() {
    StoreFileSystem.mostBytesPerRead = Integer.MAX_VALUE;
    StoreFileSystem.badPosition = -1;
    for (String key :
        List.of(
            VECTORED, "spark.sql.files.maxPartitionBytes", "spark.sql.files.ignoreCorruptFiles")) {
      OURS.conf().unset(key);
      STOCK.conf().unset(key);
    }
  }

  @Test
  void ordinaryScansCostWhatSparksDo() {
    OrdinaryTables.SCANS.forEach(ObjectStoreTest::compare);
  }

  @Test
  void readsAreVectoredOnlyIfSparksAre() {
    for (boolean isVectored : List.of(true, false)) {
      set(VECTORED, isVectored);
      for (String scan : List.of(ALL, ALL + " WHERE id IN (5, 450, 7777)")) {
        compare(scan);
        assertThat(StoreFileSystem.calls("range") > 0).isEqualTo(isVectored);
      }
    }
  }

  @Test
  void shortReadsAndSeveralSplitsLoseNothing() {
    StoreFileSystem.mostBytesPerRead = 999;
    set("spark.sql.files.maxPartitionBytes", 2 << 20);
    compare(ALL);
    assertThat(StoreFileSystem.calls("status")).isGreaterThanOrEqualTo(3);
  }

  @Test
  void aFailureInMidReadNamesTheFileAndClosesIt() {
    StoreFileSystem.badPosition = 3 << 20;
    StoreFileSystem.CALLS.clear();
    assertThatThrownBy(() -> OURS.sql(ALL).collect())
        .hasMessageContaining("store://" + OrdinaryTables.folderOf("embeddings"))
        .hasRootCauseMessage("Connection reset");
    assertThat(StoreFileSystem.calls("close"))
        .isEqualTo(StoreFileSystem.calls("open"))
        .isPositive();
    set("spark.sql.files.ignoreCorruptFiles", true);
    assertThat(TestSpark.lines(OURS.sql(ALL)))
        .isEqualTo(TestSpark.lines(STOCK.sql(ALL)))
        .doesNotContain("NULL");
  }

  private static void set(String key, Object value) {
    OURS.conf().set(key, value.toString());
    STOCK.conf().set(key, value.toString());
  }

  /** Our run comes last, so the counts that remain are ours. */
  private static void compare(String scan) {
    ReadCost stock = measure(STOCK.sql(scan));
    Dataset<Row> ours = OURS.sql(scan);
    measure(ours).assertNoWorseThan(stock, scan);
    assertThat(Plans.metric(ours, "Scan", "arraylaneRows") > 0)
        .as(scan)
        .isEqualTo(OrdinaryTables.readsOurLists(scan));
  }

  private static ReadCost measure(Dataset<Row> query) {
    StoreFileSystem.CALLS.clear();
    StoreFileSystem.BYTES.set(0);
    List<String> rows = TestSpark.lines(query);
    return new ReadCost(
        rows,
        Stream.of("status", "open", "read", "range").mapToLong(StoreFileSystem::calls).sum(),
        StoreFileSystem.BYTES.get());
  }
}
