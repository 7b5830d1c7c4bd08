package io.arraylane.analysis.registry;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.Arraylane;
import io.arraylane.testing.TestSpark;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.Test;

/** A user's functions of our names, where {@code user-functions.sql} cannot show it. */
class UserFunctionsTest {
  private static final String CALL = "SELECT array_norm(array(3F, 4F))";

  private final SparkSession spark = TestSpark.newSession();

  @Test
  void aRegisteredFunctionRunsUntilItIsDropped() {
    spark.udf().register("array_norm", (UDF1<Object, Integer>) list -> 7, DataTypes.IntegerType);
    assertThat(TestSpark.lines(spark.sql(CALL))).containsExactly("7");
    spark.sql("DROP TEMPORARY FUNCTION array_norm");
    assertThat(TestSpark.lines(spark.sql(CALL))).containsExactly("5.0");
  }

  @Test
  void aPersistentFunctionWinsWithoutTheExtensionToo() {
    SparkSession late = TestSpark.newStockSession();
    SparkSession.setActiveSession(late);
    Arraylane.register(late);
    String call = "SELECT list_min(array(3, 4)) + 1";
    late.sql("CREATE FUNCTION list_min(x ARRAY<INT>) RETURN 70");
    try {
      assertThat(TestSpark.lines(late.sql(call))).containsExactly("71");
    } finally {
      late.sql("DROP FUNCTION default.list_min");
    }
    assertThat(TestSpark.lines(late.sql(call))).containsExactly("4");
  }

  @Test
  void describeShowsTheFunctionThatRuns() {
    String describe = "DESCRIBE FUNCTION array_norm";
    spark.sql("CREATE FUNCTION array_norm AS 'com.example.Norm'");
    try {
      assertThat(TestSpark.lines(spark.sql(describe)).toString()).contains("com.example.Norm");
    } finally {
      spark.sql("DROP FUNCTION array_norm");
    }
    assertThat(TestSpark.lines(spark.sql(describe)).toString()).contains("io.arraylane");
  }

  @Test
  void aCatalogThatIsDownIsAskedOnceAndStopsNothing() {
    spark.conf().set("spark.sql.catalog.down", Down.class.getName());
    spark.catalog().setCurrentCatalog("down");
    assertThat(TestSpark.lines(spark.sql(CALL + " + array_norm(array(abs(abs(1F))))")))
        .containsExactly("6.0");
    assertThat(Down.REQUESTS).hasValue(1);
  }

  public static final class Down implements FunctionCatalog {
    private static final AtomicInteger REQUESTS = new AtomicInteger();

    @Override
    public void initialize(String name, CaseInsensitiveStringMap options) {}

    @Override
    public String name() {
      return "down";
    }

    @Override
    public Identifier[] listFunctions(String[] namespace) {
      return new Identifier[0];
    }

    @Override
    public UnboundFunction loadFunction(Identifier name) {
      REQUESTS.incrementAndGet();
      throw new IllegalStateException("the catalog is down");
    }
  }
}
