package io.arraylane.analysis.advice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.arraylane.analysis.advice.DuckDbNames.Spelling;
import io.arraylane.testing.DuckDb;
import io.arraylane.testing.TestSpark;
import io.arraylane.testing.Warnings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** What we tell those who type as in DuckDB or pgvector. See also {@code duckdb-habits.sql}. */
class AdviceTest {
  private static final String ROW =
      " FROM (SELECT list_value(3, 1, NULL, 6, 1) AS a, list_value(1, 3) AS b, 6 AS e,"
          + " list_value(true, false, true, true, false) AS mask)";

  /** DuckDB gives their elements in no fixed order. */
  private static final Set<String> UNORDERED = Set.of("list_distinct", "list_intersect");

  private final SparkSession spark = TestSpark.newSession();

  @Test
  void whatANamesErrorSaysToWriteGivesDuckDbsValue() throws SQLException {
    DuckDbNames.SPELLINGS.forEach(
        (name, spelling) ->
            assertThat(errorOf(spark, "SELECT " + name + "(1)"))
                .hasMessageContaining(spelling.ours()));
    // An aggregate cannot share a query with the others.
    Set<String> scalars = new TreeSet<>(DuckDbNames.SPELLINGS.keySet());
    scalars.remove("list");
    try (Connection duck = DuckDb.connect()) {
      for (Set<String> names : List.of(scalars, Set.of("list"))) {
        assertThat(TestSpark.lines(spark.sql(query(names, Spelling::ours))))
            .isEqualTo(DuckDb.lines(duck, query(names, Spelling::theirs)));
      }
    }
  }

  private static String query(Set<String> names, Function<Spelling, String> dialect) {
    return names.stream()
        .map(
            name -> {
              String call = dialect.apply(DuckDbNames.SPELLINGS.get(name));
              return "'%s', %s"
                  .formatted(name, UNORDERED.contains(name) ? "array_sort(" + call + ")" : call);
            })
        .collect(Collectors.joining(", ", "SELECT ", ROW));
  }

  @Test
  void anErrorDiffersFromSparksOnlyByItsHint() {
    SparkSession stock = TestSpark.newStockSession();
    for (String sql :
        List.of(
            "SELECT 1,\n List_Sort(v)",
            "SELECT [1, 2]",
            "SELECT v[1:2]",
            "SELECT 1,\n a <-> b",
            "SELECT transform(v, lambda x: x)")) {
      AnalysisException ours = errorOf(spark, sql);
      AnalysisException sparks = errorOf(stock, sql);
      assertThat(ours).hasSameClassAs(sparks).hasMessageContaining(", write ");
      assertThat(ours.getCondition()).isEqualTo(sparks.getCondition());
      assertThat(ours.getMessage().replaceFirst(" For .* SQLSTATE", " SQLSTATE"))
          .isEqualTo(sparks.getMessage());
    }
    for (String sql :
        List.of(
            "SELECT list_nonsense(1), list_sort(1)",
            "SELECT default.list_sort(1)",
            "SELECT '[1, 2] <-> v[1:2]' /* lambda x: */ a b",
            "SELECT array[0] a b",
            "SELECT v[0], lambda a b",
            "SELECT v[1, 2]",
            "SELECT f(1:2)")) {
      assertThat(errorOf(spark, sql)).hasMessage(errorOf(stock, sql).getMessage());
    }
  }

  @Test
  void aSortByEqualityOfVectorsIsWarnedOfOnce() {
    spark.sql("CREATE TEMP VIEW t AS SELECT id, array(float(id)) v, array(id) n FROM range(3)");
    for (String sql :
        List.of(
            "SELECT id FROM t ORDER BY v <=> array(0.5F) LIMIT 2",
            "SELECT v::FLOAT[1] <=> v AS d FROM t ORDER BY d",
            "SELECT rank() OVER (ORDER BY v <=> array(1D)) FROM t",
            "SELECT (SELECT id FROM t ORDER BY v <=> array(1F) LIMIT 1)")) {
      assertThat(warningsOf(sql)).as(sql).hasSize(1);
    }
    assertThat(warningsOf("SELECT v <=> v FROM t WHERE v <=> v ORDER BY n <=> n, id <=> 1, v = v"))
        .isEmpty();
  }

  private List<String> warningsOf(String sql) {
    return Warnings.during(() -> spark.sql(sql).limit(1).queryExecution().optimizedPlan()).stream()
        .filter(line -> line.contains("write array_cosine_distance(a, b)"))
        .toList();
  }

  private static AnalysisException errorOf(SparkSession session, String sql) {
    return catchThrowableOfType(AnalysisException.class, () -> session.sql(sql));
  }
}
