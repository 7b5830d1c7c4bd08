package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Commands;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code examples/run}, without the script's build step. */
class ExamplesTest {
  private static Commands.Outcome run(String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "@../examples/jvm.options",
                "-Dlog4j2.configurationFile=../examples/log4j2.properties"));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), "io.arraylane.examples.Run"));
    command.addAll(List.of(arguments));
    return Commands.run(command);
  }

  @Test
  void theDemoFindsAFunctionAndShowsItsPlan() {
    Commands.Outcome outcome = run();
    assertThat(outcome.output())
        .containsPattern("(?s)description\\|\\n[-+]+\\n\\| *array_distinct\\|.*ArraylaneTopK")
        .doesNotContain(" INFO ", " WARN ");
    assertThat(outcome.exitCode()).isZero();
  }

  @Test
  void aUsersScriptRunsUntilItsFirstError() throws IOException {
    Path script =
        Files.writeString(
            TestSpark.newPath(),
            "\uFEFFSELECT 'a;b', array_norm('[3, 4]'::FLOAT[2]); -- c;\r\nSELECT array(1)::INT[2];\r\nSELECT 'never';\r\n-- the end\r\n");
    Commands.Outcome outcome = run("sql", "-f", script.toString());
    assertThat(outcome.output())
        .contains("|a;b|5.0", "expected size 2, but found size 1")
        .doesNotContain("never", "\tat ");
    assertThat(outcome.exitCode()).isEqualTo(1);
  }
}
