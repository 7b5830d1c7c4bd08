package io.arraylane.analysis.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.testing.TestSpark;
import io.arraylane.testing.Writes;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways into Spark's own tables and views that type-writes.sql cannot take. */
class DeclaredWritesTest {
  private final SparkSession spark = TestSpark.newSession();

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "csv"})
  void aStreamIntoATableIsChecked(String format) throws Exception {
    String stream = "WRITE toTable " + format + " append streamed: id, array_repeat(1F, id + %d) v";
    spark.sql("CREATE TABLE streamed (id INT, v FLOAT[2]) USING " + format);
    try {
      assertThatThrownBy(() -> Writes.run(spark, stream.formatted(3)))
          .hasMessageContainingAll("column `v`", "expected size 2, but found size 3");
      Writes.run(spark, stream.formatted(2));
      assertThat(TestSpark.lines(spark.sql("SELECT typeof(v), v FROM streamed")))
          .containsExactly("float[2] | [1.0, 1.0]");
    } finally {
      spark.sql("DROP TABLE streamed");
    }
  }

  @Test
  void anInsertIntoAViewOfFilesIsChecked() {
    spark.sql(
        "CREATE TEMP VIEW files (v FLOAT[2]) USING parquet OPTIONS (path '%s')"
            .formatted(TestSpark.newFolder()));
    String insert = "INSERT INTO files SELECT array_repeat(1F, int(id) + %d) FROM range(1)";
    assertThatThrownBy(() -> spark.sql(insert.formatted(3)))
        .hasMessageContaining("column `v` of the view: expected size 2, but found size 3");
    spark.sql(insert.formatted(2));
    assertThat(TestSpark.lines(spark.table("files"))).containsExactly("[1.0, 1.0]");
  }

  @Test
  void aCatalogThatCannotKeepASizeRefusesIt() {
    spark.conf().set("spark.sql.catalog.db", JDBCTableCatalog.class.getName());
    spark.conf().set("spark.sql.catalog.db.url", "jdbc:derby:memory:sizes;create=true");
    System.setProperty("derby.stream.error.file", TestSpark.newPath().toString());
    assertThatThrownBy(() -> spark.sql("CREATE TABLE db.app.t (v FLOAT[2])"))
        .hasMessageContaining("a JDBC catalog cannot keep a size");
  }
}
