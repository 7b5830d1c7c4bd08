package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.arraylane.testing.SqlScript;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Runs the SQL scripts and the manual's {@code sql} blocks. {@code -Dsql=REGEX} picks by name. */
class SqlSuiteTest {
  private static final Pattern SQL_BLOCK = Pattern.compile("(?ms)^```sql\n(.*?)^```");

  @TestFactory
  List<DynamicTest> scriptsAndManual() throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    for (Path file : files("src/test/resources/sql", "../examples", "../docs", "../README.md")) {
      String text = Files.readString(file);
      if (file.toString().endsWith(".md")) {
        text = SQL_BLOCK.matcher(text).results().map(m -> m.group(1)).collect(Collectors.joining());
      }
      if (!text.isEmpty()) {
        SqlScript script = new SqlScript(text);
        for (SqlScript.Mode mode : script.modes()) {
          tests.add(dynamicTest(file.getFileName() + " " + mode, () -> script.check(mode)));
        }
      }
    }
    assertThat(tests).isNotEmpty();
    return tests;
  }

  private static List<Path> files(String... roots) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String root : roots) {
      try (Stream<Path> walk = Files.walk(Path.of(root))) {
        walk.filter(file -> file.toString().matches(".*\\.(sql|md)"))
            .filter(
                file ->
                    Pattern.compile(System.getProperty("sql", "")).matcher(file.toString()).find())
            .sorted()
            .forEach(files::add);
      }
    }
    return files;
  }
}
