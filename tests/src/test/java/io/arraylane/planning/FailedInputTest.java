package io.arraylane.planning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.Arraylane;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our operators that run jobs of their own, over an input that fails once. */
public class FailedInputTest {
  private static final String ERROR = "the source is down";
  private static volatile boolean isDown;
  private static SparkSession spark;

  /** Each gives a column {@code n} of 0, 1 and 2. */
  enum Operator {
    JOIN(
        "ArraylaneNearestJoin",
        "SELECT r.id AS n FROM flaky JOIN range(9) r ON nearest_by(array_distance(v, array(r.id, 1)), 1)"),
    KMEANS("ArraylaneKMeans", "SELECT bigint(centroid[0]) AS n FROM kmeans(TABLE(flaky), 'v', 3)"),
    DEDUPLICATE(
        "ArraylaneDuplicates",
        "SELECT id AS n FROM deduplicate(TABLE(flaky), 'v', distance => 0.5, order_by => 'id')"),
    INDEX_SEARCH(
        "ArraylaneIndexSearch",
        "SELECT t.id AS n FROM flaky JOIN indexed t ON nearest_by(array_distance(flaky.v, t.v), 1, 0.95)");

    final String node;
    final String sql;

    Operator(String node, String sql) {
      this.node = node;
      this.sql = sql;
    }
  }

  /** What lies above the operator. None changes the rows. */
  enum Above {
    NOTHING(rows -> rows),
    AGGREGATE(Dataset::distinct),
    REPARTITION(rows -> rows.repartition(2)),
    BROADCAST(rows -> spark.range(9).toDF("n").join(functions.broadcast(rows), "n")),
    COALESCE(rows -> rows.coalesce(1)),
    CACHE(rows -> rows.cache().where("n < 9").coalesce(1));

    @SuppressWarnings("ImmutableEnumChecker") // They hold no state.
    final UnaryOperator<Dataset<Row>> add;

    Above(UnaryOperator<Dataset<Row>> add) {
      this.add = add;
    }
  }

  @BeforeAll
  static void createTables() {
    spark = TestSpark.newSession();
    UDF1<Long, Float> read =
        id -> {
          if (isDown) {
            throw new IOException(ERROR);
          }
          return id.floatValue();
        };
    spark.udf().register("read", read, DataTypes.FloatType);
    spark.sql("CREATE TEMP VIEW flaky AS SELECT id, array(read(id), 1F) AS v FROM range(3)");
    String path = TestSpark.newPath().toString();
    spark
        .sql("SELECT id, array(float(id), 1F) AS v FROM range(0, 8000, 1, 1)")
        .write()
        .parquet(path);
    Arraylane.createIndex(spark, "parquet.`%s`".formatted(path), "i", "v", "l2");
    spark.read().parquet(path).createOrReplaceTempView("indexed");
  }

  @AfterEach
  void clearCaches() {
    spark.catalog().clearCache();
  }

  @ParameterizedTest
  @CsvSource({
    "JOIN, NOTHING, true",
    "JOIN, AGGREGATE, true",
    "JOIN, AGGREGATE, false",
    "JOIN, BROADCAST, false",
    "JOIN, COALESCE, true",
    "JOIN, CACHE, true",
    "KMEANS, NOTHING, true",
    "KMEANS, BROADCAST, true",
    "KMEANS, REPARTITION, false",
    "DEDUPLICATE, COALESCE, true",
    "INDEX_SEARCH, AGGREGATE, false"
  })
  void aCacheWorksAtTheNextQuery(Operator operator, Above above, boolean isAdaptive) {
    Dataset<Row> cached = query(operator, above, isAdaptive).cache();
    fail(cached.select("n"));
    Dataset<Row> next = cached.select("n");
    assertRows(next);
    assertThat(Plans.text(next)).contains("InMemoryTableScan", operator.node);
    // The rows are now in the cache.
    isDown = true;
    assertRows(cached.select("n"));
  }

  /**
   * Below an exchange, Spark remembers the failure, as it does for its own sorts and broadcasts.
   */
  @ParameterizedTest
  @CsvSource({"JOIN", "KMEANS", "DEDUPLICATE", "INDEX_SEARCH"})
  void theSameDatasetCanBeCollectedAgain(Operator operator) {
    Dataset<Row> query = query(operator, Above.NOTHING, true);
    fail(query);
    assertRows(query);
    assertThat(Plans.text(query)).contains(operator.node);
  }

  private static Dataset<Row> query(Operator operator, Above above, boolean isAdaptive) {
    SparkSession.setActiveSession(spark);
    spark.conf().set("spark.sql.adaptive.enabled", isAdaptive);
    return above.add.apply(spark.sql(operator.sql));
  }

  private static void fail(Dataset<Row> query) {
    isDown = true;
    assertThatThrownBy(query::collect).hasStackTraceContaining(ERROR);
    isDown = false;
  }

  private static void assertRows(Dataset<Row> query) {
    assertThat(TestSpark.lines(query)).containsExactlyInAnyOrder("0", "1", "2");
  }
}
