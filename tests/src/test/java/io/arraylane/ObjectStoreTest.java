package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.testing.Plans;
import io.arraylane.testing.StoreFileSystem;
import io.arraylane.testing.TestSpark;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The reader on a file system for which each call is a round trip. */
class ObjectStoreTest {
  private static final String PATH = TestSpark.newPath().toString();
  private static final String ROWS =
      "SELECT id, string(id) AS name, transform(sequence(1, 128), i -> float(hash(id, i))) AS v FROM range(0, 40000, 1, 1)";
  private static final String DIGEST = "sum(hash(id, name, v))";
  private static List<Row> expected;

  private final SparkSession spark = TestSpark.newSession();
  private Dataset<Row> table;

  /** One file of 20 MB, in some twenty row groups. */
  @BeforeAll
  static void write() {
    SparkSession spark = TestSpark.newSession();
    spark.sql(ROWS).write().option("parquet.block.size", 1 << 20).parquet(PATH);
    expected = TestSpark.newStockSession().read().parquet(PATH).selectExpr(DIGEST).collectAsList();
  }

  @BeforeEach
  void open() {
    spark.conf().set("fs.store.impl", StoreFileSystem.class.getName());
    spark.conf().set("fs.store.impl.disable.cache", true);
    spark.conf().set("spark.sql.files.minPartitionNum", 1);
    table = spark.read().parquet("store://" + PATH);
    StoreFileSystem.CALLS.clear();
    StoreFileSystem.POLICIES.clear();
  }

  @AfterEach
  void mendTheStore() {
    StoreFileSystem.mostBytesPerRead = Integer.MAX_VALUE;
    StoreFileSystem.latencyMillis = 0;
    StoreFileSystem.badPosition = -1;
  }

  @Test
  void aSplitIsOpenedOnceAndReadInLargeRanges() {
    StoreFileSystem.latencyMillis = 5;
    Dataset<Row> count = table.selectExpr("count(array_norm(v))");
    assertThat(count.collectAsList()).containsExactly(RowFactory.create(40_000L));
    assertThat(Plans.metric(count, "Scan", "arraylaneRows")).isEqualTo(40_000);
    assertThat(Stream.of("open", "status", "close", "read").map(StoreFileSystem::calls))
        .containsExactly(1, 1, 1, 0);
    assertThat(StoreFileSystem.calls("range")).isBetween(3, 5);
    assertThat(StoreFileSystem.POLICIES)
        .singleElement()
        .asString()
        .startsWith("parquet")
        .endsWith("with status");
  }

  @Test
  void shortReadsAndSeveralSplitsLoseNothing() {
    StoreFileSystem.mostBytesPerRead = 999;
    spark.conf().set("spark.sql.files.maxPartitionBytes", 6 << 20);
    Dataset<Row> digest = table.selectExpr(DIGEST);
    assertThat(digest.collectAsList()).isEqualTo(expected);
    assertThat(Plans.metric(digest, "Scan", "arraylaneRows")).isEqualTo(40_000);
    assertThat(StoreFileSystem.calls("open")).isEqualTo(4);
    String few = "id IN (5, 21000, 39999)";
    assertThat(table.where(few).collectAsList())
        .hasSize(3)
        .isEqualTo(spark.read().parquet(PATH).where(few).collectAsList());
  }

  @Test
  void aFailureInMidReadNamesTheFileAndClosesIt() {
    StoreFileSystem.badPosition = 12 << 20;
    assertThatThrownBy(() -> table.selectExpr("count(array_norm(v))").collect())
        .hasMessageContaining("store:" + "//" + PATH)
        .hasRootCauseMessage("Connection reset");
    assertThat(StoreFileSystem.calls("close"))
        .isEqualTo(StoreFileSystem.calls("open"))
        .isPositive();
  }
}
