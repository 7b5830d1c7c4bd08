package io.arraylane;

import static io.arraylane.functions.array_distance;
import static io.arraylane.functions.list_transform;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.kernel.Simd;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import io.arraylane.testing.Warnings;
import java.io.Serializable;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.logging.log4j.LogManager;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class JavaApiTest {
  /** A bean with a vector. */
  public static final class Item implements Serializable {
    private static final long serialVersionUID = 1L;

    private float[] v;

    public float[] getV() {
      return v;
    }

    public void setV(float[] v) {
      this.v = v;
    }
  }

  private final SparkSession spark = TestSpark.newSession();
  private final Dataset<Row> rows =
      spark.sql("SELECT id, array(3F, 4F, float(id - 1)) AS v FROM range(1, 3)");

  @Test
  void methodsCallTheirNamesakes() throws ReflectiveOperationException {
    for (Method method : functions.class.getDeclaredMethods()) {
      if (method.getName().matches("array_(.*product|distance|cosine.*|norm.*)")) {
        Object[] arguments = Collections.nCopies(method.getParameterCount(), col("v")).toArray();
        assertThat(rows.select((Column) method.invoke(null, arguments)).columns()[0])
            .startsWith(method.getName() + "(v");
      }
    }
    Dataset<Row> others =
        rows.limit(1)
            .select(
                functions.array_value(col("id"), lit(2)),
                functions.to_fixed_array(col("v"), 3, "int"),
                functions.array_length(functions.to_fixed_array(col("v"), 3)),
                functions.array_length(functions.array_value(col("v")), lit(1)),
                functions.list_extract(col("v"), lit(-2)),
                array_distance(col("v"), lit(new float[3])),
                list_transform(col("v"), x -> x.plus(col("id"))),
                list_transform(
                    col("v"),
                    (x, i) -> functions.array_norm(list_transform(col("v"), y -> y.multiply(i)))),
                functions.arraylane_diagnose().getField("simd").equalTo(Simd.obstacle().isEmpty()));
    assertThat(TestSpark.lines(others))
        .containsExactly(
            "[1, 2] | [3, 4, 0] | 3 | 1 | 4.0 | 5.0 | [4.0, 5.0, 1.0] | [0.0, 5.0, 10.0] | true");
    Dataset<Row> ofLists =
        rows.limit(1)
            .select(
                functions.list_min(col("v")),
                functions.list_max(col("v")),
                functions.list_select(col("v"), functions.list_value(lit(2), lit(9))),
                functions.list_slice(col("v"), lit(2), lit(3)),
                functions.list_slice(col("v"), lit(3), lit(1), lit(-2)),
                functions.list_grade_up(col("v")),
                functions.list_grade_up(col("v"), "DESC"),
                functions.list_grade_up(lit(new Integer[] {1, null}), "ASC", "NULLS FIRST"));
    assertThat(TestSpark.lines(ofLists))
        .containsExactly(
            "0.0 | 4.0 | [4.0, NULL] | [4.0, 0.0] | [0.0, 3.0] | [3, 1, 2] | [2, 1, 3] | [2, 1]");
  }

  @Test
  void theTypeWorksInCastsRowsAndBeans() {
    Dataset<Row> typed =
        rows.select(col("v").cast(Arraylane.fixedArrayType(DataTypes.FloatType, 3)));
    assertThat(typed.schema().treeString()).contains("v: array[3]");
    assertThat(rows.select(expr("v::DOUBLE[3]")).schema().simpleString())
        .isEqualTo("struct<v:double[3]>");
    assertThat(StructType.fromDDL(typed.schema().toDDL()))
        .isEqualTo(DataType.fromJson(typed.schema().json()));
    assertThat(typed.as(Encoders.bean(Item.class)).first().getV()).containsExactly(3, 4, 0);
    assertThat(
            typed
                .map((MapFunction<Row, Row>) row -> row, Encoders.row(typed.schema()))
                .first()
                .getList(0))
        .containsExactly(3f, 4f, 0f);
    assertThat(spark.createDataFrame(typed.collectAsList(), typed.schema()).count()).isEqualTo(2);
    Dataset<Row> twice = typed.union(typed);
    assertThat(twice.select(typed.col("v")).schema().simpleString())
        .isEqualTo("struct<v:float[3]>");
    assertThatThrownBy(
            () ->
                rows.select(col("v").cast(Arraylane.fixedArrayType(DataTypes.FloatType, 2)))
                    .collect())
        .hasMessageContaining("expected size 2, but found size 3");
    assertThatThrownBy(() -> Arraylane.fixedArrayType(DataTypes.FloatType, 0))
        .isInstanceOf(AnalysisException.class);
  }

  @Test
  void parametersStayValues() {
    String hostile = "'); ${spark.app.name} INT[3] /* \\";
    Dataset<Row> named =
        spark.sql(
            "SELECT '😀', CAST(:v AS FLOAT[2]), :text, typeof(array_distance(v, :q)) FROM VALUES (array(1F)) t(v)",
            Map.of("v", "[1, 2]", "text", hostile, "q", new double[] {1}));
    assertThat(TestSpark.lines(named)).containsExactly("😀 | [1.0, 2.0] | " + hostile + " | float");
    assertThat(
            TestSpark.lines(
                spark.sql("SELECT CAST(? AS ARRAY<INT, 1>), ?", new Object[] {new int[] {7}, 8})))
        .containsExactly("[7] | 8");
    assertThatThrownBy(() -> spark.sql("SELECT NULL::INT[2], :absent", Map.of("v", 1)).collect())
        .hasMessageContaining("UNBOUND_SQL_PARAMETER")
        .hasMessageNotContaining("/*");
  }

  @Test
  void aUsersOwnFunctionWins() {
    spark
        .udf()
        .register("array_norm", (UDF1<Object, String>) unused -> "mine", DataTypes.StringType);
    assertThat(TestSpark.lines(spark.sql("SELECT array_norm(array(1))"))).containsExactly("mine");
    assertThat(TestSpark.lines(TestSpark.newSession().sql("SELECT array_norm(array(1))")))
        .containsExactly("1.0");
  }

  @Test
  void aLateRegistrationChecksSizesButClaimsNone() {
    SparkSession plain = TestSpark.newStockSession();
    Arraylane.register(plain);
    Dataset<Row> table =
        plain.sql(
            "SELECT id, to_fixed_array(array(id, 0), 2, 'float') AS v, array_value(id, 1.5D) AS w FROM range(3)");
    assertThat(table.schema().simpleString())
        .isEqualTo("struct<id:bigint,v:array<float>,w:array<double>>");
    assertThatThrownBy(() -> table.selectExpr("to_fixed_array(v, 3)").collect())
        .hasMessageContaining("expected size 3, but found size 2");
    Dataset<Row> nearest =
        Arraylane.nearestJoin(
                table.where("id = 2").as("a"),
                table.as("b"),
                2,
                array_distance(col("a.v"), col("b.v")))
            .select("b.id");
    assertThat(TestSpark.lines(nearest)).containsExactlyInAnyOrder("1", "2");
    assertThat(Plans.names(nearest)).contains("ArraylaneNearestJoin");
  }

  @Test
  void aSessionStartsWithoutWarnings() {
    List<String> log =
        Warnings.during(
            () -> {
              TestSpark.newSession()
                  .sql("SELECT array_norm(slice(array(1, 2)::FLOAT[2], 1, 1))")
                  .collect();
              LogManager.getLogger("probe").warn("the only line");
            });
    assertThat(log.stream().filter(line -> !line.contains("existing SparkContext")))
        .containsExactly("the only line");
  }
}
