package io.arraylane.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody;
import io.arraylane.lowering.Lowering;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Vector algebra at sizes that reach the tiles, the sieve and the aggregate's memory bound. */
class AlgebraTest {
  private static final String PATH = TestSpark.newPath().toString();

  private final SparkSession spark = TestSpark.newSession();

  @BeforeAll
  static void write() {
    TestSpark.newSession()
        .sql(
            """
            SELECT id, v, if(id % 97 = 5, NULL, array_to_bits(slice(v, 1, 130))) AS bits FROM
              (SELECT id, if(id % 50 = 7, NULL, transform(sequence(1, 300), i -> float(sin(hash(id, i))))) AS v FROM range(1200))
            """)
        .write()
        .parquet(PATH);
  }

  @BeforeEach
  void read() {
    spark.read().parquet(PATH).createOrReplaceTempView("t");
  }

  @Test
  void aChainIsOnePassWithTheBitsOfEachStep() {
    String chain = "0.7 * v + 0.3 * reverse(v) / 3 - id";
    String steps = "zip_with(v, reverse(v), (x, y) -> 0.7F * x + float(0.3F * y / 3) - float(id))";
    assertThat(spark.sql("SELECT * FROM t WHERE NOT %s <=> %s".formatted(chain, steps)).count())
        .isZero();
    Dataset<Row> query = spark.sql("SELECT 0.7 * v + 0.3 * v - id FROM t");
    Expression expression = Trees.unaliased(query.queryExecution().analyzed().expressions().head());
    assertThat(Lowering.forBatches(expression, Kernels.FASTEST).optional().orElseThrow().body())
        .isInstanceOfSatisfying(
            LambdaBody.Call.class, call -> assertThat(call.arguments()).hasSize(5));
    assertThat(Plans.text(query)).contains("ArraylaneProject");
    spark.conf().set(Settings.COLUMNAR, false);
    assertThat(Plans.text(query.select("*"))).contains("vectorized(");
  }

  @Test
  void aConstantMatrixGivesTheInnerProductsByBatchAndByRow() {
    float[][] matrix = new float[37][300];
    Random random = new Random(1);
    for (float[] row : matrix) {
      for (int i = 0; i < row.length; i++) {
        row[i] = (float) random.nextGaussian();
      }
    }
    Dataset<Row> table =
        spark.table("t").withColumn("m", org.apache.spark.sql.functions.lit(matrix));
    Dataset<Row> products = table.selectExpr("array_matmul(m, v)");
    List<Row> byBatch = products.collectAsList();
    assertThat(Plans.names(products)).contains("ArraylaneProject");
    Row gap =
        table
            .selectExpr(
                "max(array_distance(array_matmul(m, v), transform(m, r -> array_inner_product(r, v::ARRAY<DOUBLE>))))",
                "count(array_matmul(m, v))")
            .first();
    assertThat(gap.getDouble(0)).isLessThan(1e-4);
    assertThat(gap.getLong(1)).isEqualTo(1176);
    spark.conf().set(Settings.COLUMNAR, false);
    assertThat(table.selectExpr("array_matmul(m, v)").collectAsList()).isEqualTo(byBatch);
  }

  @ParameterizedTest
  @CsvSource({
    "array_hamming_distance, t",
    "array_jaccard_distance, t",
    "array_hamming_distance, (SELECT * FROM t WHERE id > 9)"
  })
  void aJoinOnBitsScoresFewPairsExactly(String metric, String right) {
    String score = metric + "(a.bits, b.bits)";
    Dataset<Row> join =
        spark.sql(
            "SELECT a.id, sort_array(collect_list(%s)) FROM t a JOIN %s b ON nearest_by(%1$s, 4) GROUP BY 1"
                .formatted(score, right));
    String all =
        "SELECT a.id, slice(sort_array(collect_list(%s)), 1, 4) FROM t a, %s b WHERE a.bits IS NOT NULL GROUP BY 1";
    assertThat(Set.copyOf(join.collectAsList()))
        .isEqualTo(Set.copyOf(spark.sql(all.formatted(score, right)).collectAsList()));
    assertThat(Plans.metric(join, "ArraylaneNearestJoin", "exactPairs"))
        .isBetween(4000L, 1200L * 1200 / 3);
  }

  @ParameterizedTest
  @CsvSource({"256k, false", "256b, true"})
  void manyGroupsAreSummedInBatchesAndFlushedWhenMemoryIsFull(String batchBytes, boolean flushes) {
    spark.conf().set(Settings.BATCH_BYTES, batchBytes);
    Dataset<Row> sums =
        spark.sql(
            "SELECT id % 500, sum(v)[299], avg(v)[0], count(*), max(id) FROM t GROUP BY 1 ORDER BY 1");
    Dataset<Row> expected =
        spark.sql(
            "SELECT id % 500, float(sum(v[299])), float(avg(v[0])), count(*), max(id) FROM t GROUP BY 1 ORDER BY 1");
    assertThat(sums.collectAsList()).isEqualTo(expected.collectAsList());
    assertThat(Plans.names(sums)).contains("ArraylaneAggregate").doesNotContain("ColumnarToRow");
    assertThat(Plans.metric(sums, "ArraylaneAggregate", "flushes") > 0).isEqualTo(flushes);
  }
}
