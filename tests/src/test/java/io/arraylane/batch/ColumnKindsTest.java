package io.arraylane.batch;

import static org.assertj.core.api.Assertions.assertThat;

import com.holdenkarau.spark.testing.JavaDataFrameSuiteBase;
import io.arraylane.config.Settings;
import io.arraylane.eval.Workspace;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.catalogue.FunctionCatalogue;
import io.arraylane.function.value.ValueCopier;
import io.arraylane.kernel.Kernels;
import io.arraylane.lowering.BatchProgram;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Selection;
import io.arraylane.vector.ValueVector;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.impl.UnionListWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of Spark column vector, as the input of a batch. */
class ColumnKindsTest {
  private static final String[] CALLS = {
    "id",
    "array_norm(v) + part",
    "list_transform(v, x -> x * part + id)",
    "list_transform(m, r -> array_max(r))"
  };
  private static final DataType FLOATS = DataTypes.createArrayType(DataTypes.FloatType);

  private final SparkSession spark = TestSpark.newSession();

  @ParameterizedTest
  @CsvSource({
    "parquet, false, false",
    "parquet, false, true",
    "parquet, true, false",
    "parquet, true, true",
    "orc, false, false"
  })
  void filesGiveWhatRowsGive(String format, boolean offHeap, boolean dictionary) {
    Dataset<Row> rows =
        spark.sql(
            "SELECT *, array(v, NULL, array(1F)) AS m FROM (SELECT id, int(id DIV 150) AS part, CASE id % 9 WHEN 0 THEN NULL WHEN 1 THEN array()"
                + " WHEN 2 THEN array(1F, NULL) ELSE array_repeat(float(id % 4), int(id % 40)) END AS v FROM range(0, 300, 1, 1))");
    String path = TestSpark.newPath().toString();
    rows.write()
        .format(format)
        .option("parquet.enable.dictionary", dictionary)
        .partitionBy("part")
        .save(path);
    spark.conf().set(Settings.PARQUET, false);
    spark.conf().set("spark.sql.columnVector.offheap.enabled", offHeap);
    Dataset<Row> found =
        spark.read().format(format).load(path).where("id % 7 > 0").selectExpr(CALLS);

    assertThat(found.collectAsList()).hasSize(257);
    assertThat(Plans.metric(found, "ArraylaneProject", "numOutputRows")).isEqualTo(257);
    // The base's assertions need no session of its own.
    new JavaDataFrameSuiteBase()
        .assertDataFrameEquals(
            nullable(rows.where("id % 7 > 0").selectExpr(CALLS)), nullable(found));
  }

  @Test
  void arrowColumns() {
    try (RootAllocator allocator = new RootAllocator();
        ListVector lists = ListVector.empty("v", allocator)) {
      UnionListWriter writer = lists.getWriter();
      for (int row : new int[] {0, 2}) {
        writer.setPosition(row);
        writer.startList();
        writer.writeFloat4(-3);
        if (row == 0) {
          writer.writeFloat4(4);
        } else {
          writer.writeNull();
        }
        writer.endList();
      }
      lists.setValueCount(3);
      assertThat(norms(new ArrowColumnVector(lists))).containsExactly(5f, null, null);
    }
  }

  @Test
  void constantColumns() {
    OnHeapColumnVector elements = new OnHeapColumnVector(2, DataTypes.FloatType);
    elements.putFloats(0, 2, new float[] {3, 4}, 0);
    ConstantColumnVector constant = new ConstantColumnVector(3, FLOATS);
    constant.setArray(new ColumnarArray(elements, 0, 2));
    assertThat(norms(constant)).containsExactly(5f, 5f, 5f);
  }

  private static List<Object> norms(ColumnVector column) {
    FunctionDefinition norm = FunctionCatalogue.named("array_norm");
    BatchProgram program =
        new BatchProgram(norm.build(List.of(new BoundReference(0, FLOATS, true))), Kernels.FASTEST);
    ValueVector result =
        program
            .start(new Workspace(new Scratch(), () -> {}))
            .evaluate(new ColumnarBatch(new ColumnVector[] {column}, 3), Selection.range(0, 3));
    return IntStream.range(0, 3)
        .mapToObj(row -> ValueCopier.toSpark(result, row, DataTypes.FloatType))
        .toList();
  }

  private Dataset<Row> nullable(Dataset<Row> rows) {
    return spark.createDataFrame(
        rows.orderBy("id").collectAsList(), rows.toDF("a", "b", "c", "d").schema().asNullable());
  }
}
