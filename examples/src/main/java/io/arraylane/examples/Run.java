package io.arraylane.examples;

import io.arraylane.ArraylaneExtensions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.StringUtils;
import org.apache.spark.util.Utils;

/** What {@code examples/run} starts: the demo, or a user's SQL, on an embedded Spark. */
public final class Run {
  private static final int SHOWN_ROWS = 100;
  private static final String USAGE =
      """
      usage: examples/run [PHRASE]      find the Spark functions nearest to a phrase
             examples/run sql -e SQL    run statements, separated by semicolons
             examples/run sql -f FILE   run the statements in a file
      """;

  private Run() {}

  public static void main(String[] arguments) {
    System.exit(run(List.of(arguments)));
  }

  private static int run(List<String> arguments) {
    boolean isSql = !arguments.isEmpty() && arguments.get(0).equals("sql");
    if (arguments.contains("--help") || arguments.contains("-h")) {
      System.out.print(USAGE);
      return 0;
    } else if (isSql
        && (arguments.size() != 3 || !List.of("-e", "-f").contains(arguments.get(1)))) {
      System.err.print(USAGE);
      return 2;
    }
    try {
      if (isSql) {
        runScript(
            arguments.get(1).equals("-e") ? arguments.get(2) : read(Path.of(arguments.get(2))));
      } else {
        FindFunctions.show(
            start(),
            arguments.isEmpty()
                ? "remove duplicate values from an array"
                : String.join(" ", arguments));
      }
      return 0;
    } catch (Exception e) {
      System.err.println(e instanceof SparkThrowable ? e.getMessage() : e.toString());
      return 1;
    }
  }

  private static String read(Path script) throws IOException {
    return org.apache.commons.lang3.StringUtils.stripStart(Files.readString(script), "\uFEFF");
  }

  private static void runScript(String script) {
    SparkSession spark = start();
    for (String statement :
        scala.jdk.javaapi.CollectionConverters.asJava(
            StringUtils.splitSemiColonWithIndex(script, true))) {
      Dataset<Row> result = spark.sql(statement);
      if (List.of(result.columns()).equals(List.of("plan"))) {
        System.out.println(result.first().getString(0));
      } else if (result.columns().length > 0) {
        result.show(SHOWN_ROWS, false);
      }
    }
  }

  private static SparkSession start() {
    return SparkSession.builder()
        .master("local[*]")
        .config("spark.sql.extensions", ArraylaneExtensions.class.getName())
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.shuffle.partitions", Runtime.getRuntime().availableProcessors())
        .config(
            "spark.sql.warehouse.dir",
            Utils.createTempDir(System.getProperty("java.io.tmpdir"), "arraylane").toString())
        .getOrCreate();
  }
}
