package io.arraylane.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.arraylane.testing.DuckDb;
import io.arraylane.testing.TestSpark;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Generated types, casts, comparisons and functions, in both dialects. */
class DuckDbDifferentialTest {
  private static final int ROUNDS = 60;

  /** The same thing in each dialect. */
  private record Sql(String spark, String duck) {
    Sql(String both) {
      this(both, both);
    }

    static Sql of(String spark, String duck, List<Sql> parts) {
      return new Sql(
          spark.formatted(parts.stream().map(Sql::spark).toArray()),
          duck.formatted(parts.stream().map(Sql::duck).toArray()));
    }
  }

  /** A leaf, or a struct of one field, or a list of {@code size}, where 0 is any. */
  private record Type(String leaf, Type inner, int size) {
    Sql sql() {
      if (inner == null) {
        return leaf.equals("STRING") ? new Sql(leaf, "VARCHAR") : new Sql(leaf);
      }
      String brackets = "%s[" + (size == 0 ? "" : size) + "]";
      return size < 0
          ? Sql.of("STRUCT<f: %s>", "STRUCT(f %s)", List.of(inner.sql()))
          : Sql.of(brackets, brackets, List.of(inner.sql()));
    }
  }

  private final Random random = new Random(Long.getLong("seed", 1));
  private final SparkSession spark = TestSpark.newSession();
  private Connection duck;
  private int errors;

  @BeforeEach
  void connect() throws SQLException {
    duck = DuckDb.connect();
  }

  @AfterEach
  void disconnect() throws SQLException {
    duck.close();
  }

  @Test
  void castsAndComparisonsAgree() {
    for (int round = 0; round < ROUNDS; round++) {
      Type type = new Type(null, type(2), 1 + random.nextInt(3));
      Sql a = cast("CAST", value(type, true, false), type);
      Sql b = cast("CAST", value(type, false, false), type);
      Sql c = cast("CAST", value(type, false, false), type);
      Sql index = new Sql(String.valueOf(random.nextInt(9) - 4));
      agree("SELECT %s, array_length(%1$s), length(%1$s), list_extract(%1$s, %s)", a, index);
      // DuckDB sorts a NULL element last and Spark first, so these have none.
      agree(
          "SELECT %s = %s, %1$s < %2$s, %1$s >= %2$s, %1$s = %1$s, greatest(%1$s, %2$s), coalesce(%s, %1$s)",
          b, c, a);
      Sql doubtful = value(type, true, true);
      agree("SELECT %s", cast("CAST", doubtful, type));
      agree("SELECT %s", cast("TRY_CAST", doubtful, type));
    }
    assertThat(errors).as("casts that both refused").isBetween(5, ROUNDS);
  }

  @Test
  void textAgrees() {
    for (int round = 0; round < ROUNDS; round++) {
      Type type =
          new Type(
              null,
              new Type(null, new Type("DOUBLE", null, 0), random.nextInt(3)),
              1 + random.nextInt(3));
      Sql text = new Sql("'" + value(type, true, round % 3 == 0).duck() + "'");
      if (!text.duck().equals("'NULL'")) {
        agree("SELECT %s", cast("CAST", text, type));
      }
    }
  }

  @Test
  void vectorFunctionsAgree() throws SQLException {
    for (int round = 0; round < ROUNDS; round++) {
      int size = round % 4 == 0 ? 3 : 1 + random.nextInt(40);
      String type = (round % 2 == 0 ? "FLOAT" : "DOUBLE") + "[" + size + "]";
      Supplier<String> vector =
          () ->
              "CAST('%s' AS %s)"
                  .formatted(Arrays.toString(random.doubles(size, -1, 1).toArray()), type);
      String sql =
          "SELECT array_inner_product(a, b), array_dot_product(a, b), array_negative_inner_product(a, b), array_distance(a, b), array_cosine_similarity(a, b), array_cosine_distance(a, b)%s FROM (SELECT %s AS a, %s AS b)"
              .formatted(
                  size == 3 ? ", array_cross_product(a, b)" : "", vector.get(), vector.get());
      assertThat(numbers(TestSpark.lines(spark.sql(sql))))
          .as(sql)
          .containsExactly(numbers(DuckDb.lines(duck, sql)), within(round % 2 == 0 ? 1e-5 : 1e-13));
    }
  }

  @Test
  void theDocumentedDifferencesAreReal() throws SQLException {
    String pair = "'[1, NULL]'::FLOAT[2]";
    String zero = "'[0, 0]'::FLOAT[2]";
    String sql =
        "SELECT (%s)[1], list_transform(%s, (x, i) -> i), array_cosine_similarity(%2$s, %2$s) IS NULL, %1$s < '[1, 0]'::FLOAT[2]"
            .formatted(pair, zero);
    assertThat(TestSpark.lines(spark.sql(sql))).containsExactly("NULL | [0, 1] | true | true");
    assertThat(DuckDb.lines(duck, sql.replace("(x, i) ->", "lambda x, i:")))
        .containsExactly("1.0 | [1, 2] | false | false");
    for (String refused :
        List.of("SELECT array_distance(%s, %s)".formatted(pair, zero), "SELECT 'NULL'::INT[1]")) {
      assertThat(TestSpark.lines(spark.sql(refused))).containsExactly("NULL");
      assertThatThrownBy(() -> DuckDb.lines(duck, refused)).isInstanceOf(SQLException.class);
    }
  }

  private static double[] numbers(List<String> lines) {
    return Pattern.compile("[ |,\\[\\]]+")
        .splitAsStream(lines.get(0))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  private void agree(String pattern, Sql... parts) {
    Sql sql = Sql.of(pattern, pattern, List.of(parts));
    List<String> expected;
    try {
      expected = DuckDb.lines(duck, sql.duck());
    } catch (SQLException refused) {
      assertThat(refused.getMessage()).as(sql.duck()).contains("Conversion Error");
      assertThatThrownBy(() -> spark.sql(sql.spark()).collect(), "%s", sql.spark())
          .hasMessageContaining("expected size");
      errors++;
      return;
    }
    assertThat(TestSpark.lines(spark.sql(sql.spark() + " FROM VALUES (1)")))
        .as(sql.spark())
        .isEqualTo(expected);
  }

  private static Sql cast(String kind, Sql value, Type type) {
    return Sql.of(kind + "(%s AS %s)", kind + "(%s AS %s)", List.of(value, type.sql()));
  }

  private Type type(int depth) {
    if (depth == 0 || random.nextInt(3) == 0) {
      List<String> leaves =
          List.of(
              "INT",
              "BIGINT",
              "SMALLINT",
              "DOUBLE",
              "FLOAT",
              "DECIMAL(5, 2)",
              "STRING",
              "BOOLEAN",
              "DATE");
      return new Type(leaves.get(random.nextInt(leaves.size())), null, 0);
    }
    return new Type(null, type(depth - 1), random.nextInt(4) - 1);
  }

  private Sql value(Type type, boolean nulls, boolean wrongSizes) {
    if (nulls && random.nextInt(8) == 0) {
      return new Sql("NULL");
    } else if (type.inner() == null) {
      int n = random.nextInt(3);
      return new Sql(
          type.leaf().equals("DATE") ? "DATE '2020-01-0" + (n + 1) + "'" : String.valueOf(n));
    } else if (type.size() < 0) {
      return Sql.of(
          "named_struct('f', %s)", "{'f': %s}", List.of(value(type.inner(), nulls, wrongSizes)));
    }
    int size =
        type.size() == 0 || (wrongSizes && random.nextInt(3) == 0)
            ? 1 + random.nextInt(3)
            : type.size();
    String slots = String.join(", ", Collections.nCopies(size, "%s"));
    return Sql.of(
        "array(" + slots + ")",
        "[" + slots + "]",
        Stream.generate(() -> value(type.inner(), nulls, wrongSizes)).limit(size).toList());
  }
}
