package io.arraylane.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.config.Settings;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Exact joins of points, which are sent to boxes so that far rows never meet. */
public class FewDimensionsTest {
  private final SparkSession spark = TestSpark.newSession();

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      textBlock =
          """
          LEFT JOIN # nearest_by(array_distance(a.v, b.v), 2) AND a.id <> b.id
          JOIN      # nearest_by(array_cosine_similarity(a.v, b.v), 2) AND (a.id > 5 OR b.id % 900 = 0)
          LEFT JOIN # array_distance(a.v, b.v) <= 1 AND a.id < b.id
          """)
  void givesTheAnswerOfOneBlock(String type, String condition) {
    // On a grid, so that many distances tie, and many points lie on the wall of a box.
    TestSpark.parquetCopy(
            spark.sql(
                """
                SELECT id, CASE id % 1500 WHEN 7 THEN NULL WHEN 8 THEN array(0F, float('NaN'), 0F) WHEN 9 THEN array(1e30F, 0F, 0F)
                  ELSE transform(array(1, 2, 3), axis -> float(pmod(hash(id, axis), 40) - 20)) END AS v
                FROM range(3000)
                """))
        .createOrReplaceTempView("t");
    String sql = "SELECT a.id, b.id FROM t a %s t b ON %s".formatted(type, condition);
    Dataset<Row> whole = spark.sql(sql);
    List<String> expected = TestSpark.lines(whole).stream().sorted().toList();
    assertThat(Plans.text(whole)).doesNotContain("by box");

    spark.conf().set(Settings.BATCH_BYTES, "100b");
    Dataset<Row> boxed = spark.sql(sql);
    assertThat(TestSpark.lines(boxed).stream().sorted().toList()).isEqualTo(expected);
    assertThat(Plans.text(boxed)).contains("ran by box");
  }
}
