package io.arraylane.function.catalogue;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.function.FunctionDefinition;
import io.arraylane.functions;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** SQL, the Java API, the Python API and the manual all follow the catalogue. */
class FunctionCatalogueTest {
  private static final List<String> NAMES =
      FunctionCatalogue.all().stream().map(FunctionDefinition::name).toList();

  @Test
  void eachFunctionIsDescribedByAnExampleThatHolds() {
    SparkSession spark = TestSpark.newSession();
    for (FunctionDefinition function : FunctionCatalogue.all()) {
      String example = function.example().replace("_FUNC_", function.name());
      List<String> help =
          TestSpark.lines(spark.sql("DESCRIBE FUNCTION EXTENDED " + function.name()));
      assertThat(String.join("\n", help)).contains("Usage: " + function.name() + "(", example);
      assertThat(TestSpark.lines(spark.sql(example)).get(0).replace(", ", ","))
          .as(example)
          .isEqualTo(function.result());
    }
  }

  @Test
  void javaHasAMethodForEachFunction() {
    assertThat(Arrays.stream(functions.class.getDeclaredMethods()).map(Method::getName).distinct())
        .containsExactlyInAnyOrderElementsOf(NAMES);
  }

  @Test
  void pythonDefinesEachFunction() throws IOException {
    String source = read("spark-extension/src/main/python/arraylane/functions.py");
    assertThat(matches("(?m)^def ([a-z]\\w*)\\(", source)).containsAll(NAMES);
  }

  @Test
  void theManualHasARowForEachFunction() throws IOException {
    String table = read("docs/functions.md").split("\n\n\\|", -1)[1].split("\n\n", -1)[0];
    String firstColumn = String.join(" ", matches("(?m)^\\|([^|]*)\\|", table));
    assertThat(matches("`(\\w+)[(`]", firstColumn)).containsExactlyInAnyOrderElementsOf(NAMES);
  }

  private static String read(String file) throws IOException {
    return Files.readString(Path.of("..", file));
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
