package io.arraylane.testing;

import io.arraylane.ArraylaneExtensions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.Assumptions;

/** One local Spark for the whole suite, and scratch folders that go when the JVM does. */
public final class TestSpark {
  /**
   * By default each session's tasks have a class loader of their own, which asks the driver for
   * every name that the code generator tries, and only 100 generated classes are kept. Tests make
   * many sessions, and repeat the same code. The Python suite runs with the defaults.
   */
  static final Map<String, Object> REUSE_GENERATED_CODE =
      Map.of(
          "spark.sql.artifact.isolation.enabled", false, "spark.sql.codegen.cache.maxEntries", 500);

  private static final Path SCRATCH =
      Utils.createTempDir(System.getProperty("java.io.tmpdir"), "arraylane").toPath();

  private TestSpark() {}

  /** A session with the extension, and with settings and temporary views of its own. */
  public static SparkSession newSession() {
    SparkSession session = create(builder().withExtensions(new ArraylaneExtensions()));
    SparkSession.setActiveSession(session);
    return session;
  }

  /** A session without the extension, on the same context. */
  public static SparkSession newStockSession() {
    return create(builder());
  }

  /** Each session would otherwise add up the metrics of all later ones, for a UI that is off. */
  private static SparkSession create(org.apache.spark.sql.classic.SparkSession.Builder builder) {
    SparkSession session = builder.create();
    session
        .sparkContext()
        .removeSparkListener(session.sharedState().statusStore().listener().get());
    return session;
  }

  public static org.apache.spark.sql.classic.SparkSession.Builder builder() {
    return org.apache.spark.sql.classic.SparkSession.builder()
        .master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.plugins", Faults.class.getName())
        .config(REUSE_GENERATED_CODE)
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.sql.session.timeZone", "UTC")
        .config("spark.sql.warehouse.dir", newPath().toString());
  }

  public static boolean isAtLeast(String version) {
    return org.apache.spark.package$.MODULE$.SPARK_VERSION().compareTo(version) >= 0;
  }

  /** A path at which nothing exists yet. */
  public static Path newPath() {
    return SCRATCH.resolve(UUID.randomUUID().toString());
  }

  public static Path newFolder() {
    try {
      return Files.createDirectory(newPath());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The same rows in the same order, read from one Parquet file. */
  public static Dataset<Row> parquetCopy(Dataset<Row> rows) {
    String path = newPath().toString();
    rows.coalesce(1).write().parquet(path);
    return rows.sparkSession().read().parquet(path);
  }

  /** A file of the public test data. Skips the test where {@code arraylane.test.data} is unset. */
  public static Path outsideData(String name) {
    String folder = System.getProperty("arraylane.test.data", "");
    Assumptions.assumeFalse(folder.isEmpty(), "arraylane.test.data is not set");
    return Path.of(folder, name);
  }

  /** Each row as {@code show} prints its cells, joined by {@code " | "}. */
  public static List<String> lines(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(RowText::of).toList();
  }
}
