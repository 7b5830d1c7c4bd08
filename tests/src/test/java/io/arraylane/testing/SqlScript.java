package io.arraylane.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.arraylane.config.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;
import org.assertj.core.api.SoftAssertions;

/**
 * SQL statements with their expected outcomes. A statement ends at a line that ends with {@code ;}.
 * After it, each {@code --> } line is a row that it returns, in order, and each {@code --! } line
 * is a part of its error message. A statement with neither must succeed, and a query must be empty.
 * After {@code --@ since 4.3}, the next statement is skipped on an older Spark.
 */
public final class SqlScript {
  private static final Pattern TEMP_VIEW =
      Pattern.compile("CREATE (?:OR REPLACE )?TEMP(?:ORARY)? VIEW (\\w+)[^;]*\\bVALUES\\b");

  /** Where a temporary view over VALUES keeps its rows, and so which execution meets them. */
  public enum Mode {
    INLINE,
    PARQUET_BATCHES,
    PARQUET_ROWS
  }

  private record Statement(String sql, List<String> rows, List<String> errorParts, String since) {}

  private final List<Statement> statements = new ArrayList<>();

  public SqlScript(String text) {
    StringBuilder sql = new StringBuilder();
    String since = "4.0";
    for (String line : text.lines().toList()) {
      if (line.startsWith("--@ since ")) {
        since = line.substring(line.lastIndexOf(' ') + 1);
      } else if (line.startsWith("-->")) {
        statements.get(statements.size() - 1).rows().add(line.substring(3).strip());
      } else if (line.startsWith("--!")) {
        statements.get(statements.size() - 1).errorParts().add(line.substring(3).strip());
      } else if (!line.startsWith("--") && line.endsWith(";")) {
        sql.append(line, 0, line.length() - 1);
        statements.add(
            new Statement(sql.toString().strip(), new ArrayList<>(), new ArrayList<>(), since));
        since = "4.0";
        sql.setLength(0);
      } else if (!line.startsWith("--")) {
        sql.append(line).append('\n');
      }
    }
    assertThat(sql.toString()).as("text after the last semicolon").isBlank();
  }

  /** The modes that differ for this script. {@code -Dmode=NAME} keeps one of the three. */
  public List<Mode> modes() {
    if (statements.stream().noneMatch(each -> TEMP_VIEW.matcher(each.sql()).lookingAt())) {
      return List.of(Mode.INLINE);
    }
    String only = System.getProperty("mode");
    return only == null ? List.of(Mode.values()) : List.of(Mode.valueOf(only));
  }

  public void check(Mode mode) {
    SparkSession spark = TestSpark.newSession();
    spark.conf().set(Settings.COLUMNAR, mode != Mode.PARQUET_ROWS);
    SoftAssertions.assertSoftly(
        softly -> statements.forEach(each -> softly.check(() -> check(spark, each, mode))));
  }

  private static void check(SparkSession spark, Statement statement, Mode mode) {
    if (!TestSpark.isAtLeast(statement.since())) {
      return;
    }
    String sql = statement.sql();
    List<String> rows = new ArrayList<>();
    Throwable error = catchThrowable(() -> rows.addAll(TestSpark.lines(spark.sql(sql))));
    if (!statement.errorParts().isEmpty()) {
      assertThat(error).as(sql).isInstanceOf(SparkThrowable.class);
      assertThat(error.getMessage()).as(sql).contains(statement.errorParts());
      return;
    }
    if (error != null) {
      throw new AssertionError(sql + "\n" + error.toString().lines().limit(2).toList(), error);
    }
    if (!statement.rows().isEmpty() || sql.startsWith("SELECT") || sql.startsWith("WITH")) {
      assertThat(rows.stream().map(String::strip).toList()).as(sql).isEqualTo(statement.rows());
    }
    Matcher view = TEMP_VIEW.matcher(sql);
    if (mode != Mode.INLINE && view.lookingAt()) {
      TestSpark.parquetCopy(spark.table(view.group(1))).createOrReplaceTempView(view.group(1));
    }
  }
}
