package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** SQL that uses nothing of ours, with the extension and in a JVM that lacks our jar. */
@Tag("matrix")
class TransparencyTest {
  private static final List<String> SWITCHES =
      List.of(
          "spark.sql.adaptive.enabled",
          "spark.sql.codegen.wholeStage",
          "spark.sql.ansi.enabled",
          "spark.sql.columnVector.offheap.enabled");

  // Between them, these give every two switches all four of their combinations.
  private static final List<String> SETTINGS = List.of("1110", "1101", "1011", "0111", "0000");

  @Test
  void schemasRowsAndErrorsAreSparks() throws IOException {
    List<String> statements =
        List.of(Files.readString(Path.of("src/test/resources/transparency.sql")).split(";\n"));
    SoftAssertions softly = new SoftAssertions();
    Set<String> conditions = new TreeSet<>();
    try (SqlWorker stock = new SqlWorker(jvm().withoutC2(), "spark");
        SqlWorker ours =
            new SqlWorker(jvm().withExtension().compilingOnlyKernelsFully(), "spark")) {
      assertThat(stock.attempt("SELECT array_value(1)").condition())
          .isEqualTo("UNRESOLVED_ROUTINE");
      assertThat(ours.run("SELECT array_value(1)").rows()).containsExactly("[1]");
      for (String setting : SETTINGS) {
        Stream<String> switches =
            IntStream.range(0, SWITCHES.size())
                .mapToObj(i -> "SET %s = %s".formatted(SWITCHES.get(i), setting.charAt(i) == '1'));
        for (String sql : Stream.concat(switches, statements.stream()).toList()) {
          stock.send(sql);
          SqlWorker.Reply found = ours.attempt(sql);
          SqlWorker.Reply expected = stock.receive();
          softly
              .assertThat(found)
              .as("%s: %s", setting, sql)
              .usingRecursiveComparison()
              .comparingOnlyFields("schema", "rows", "condition")
              .isEqualTo(expected);
          softly
              .assertThat(expected.message() == null || sql.contains("-- may fail"))
              .as("%s%n%s", sql, expected.message())
              .isTrue();
          conditions.add(String.valueOf(expected.condition()));
        }
      }
    }
    softly.assertAll();
    assertThat(conditions)
        .contains(
            "DIVIDE_BY_ZERO", "INVALID_ARRAY_INDEX", "PARSE_SYNTAX_ERROR", "UNBOUND_SQL_PARAMETER");
  }

  private static Jvm jvm() {
    return Jvm.sameSpark().with("-Dspark.sql.shuffle.partitions=2", "-XX:+UseParallelGC");
  }
}
