package io.arraylane.benchmark;

import io.arraylane.ArraylaneExtensions;
import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/**
 * What the command line chose, and the JVMs that follow from it.
 *
 * @param rounds how many turns an engine gets, after Arraylane's first run
 * @param profile where Arraylane's JVM leaves a flight recording
 */
record Setup(Path data, String heap, int rounds, Optional<Path> profile) {
  private static final String SPARK_VERSION = "4.3.0";
  // Its own nearest-neighbour join runs out of 1 GB.
  private static final String STOCK_HEAP = "4g";

  /** A fresh JVM. */
  SqlWorker start(Engine engine) {
    Jvm jvm = Jvm.spark(SPARK_VERSION).with("-Xmx" + (engine == Engine.SPARK ? STOCK_HEAP : heap));
    if (engine == Engine.DUCKDB) {
      SqlWorker duck = new SqlWorker(jvm, "duckdb");
      duck.run("SET threads = 2");
      return duck;
    } else if (engine == Engine.ARRAYLANE) {
      jvm.withExtension();
      profile.ifPresent(
          file ->
              jvm.with(
                  "-Xlog:jfr+startup=off",
                  "-XX:+UnlockDiagnosticVMOptions",
                  "-XX:+DebugNonSafepoints",
                  "-XX:StartFlightRecording=settings=profile,filename=" + file));
    }
    return new SqlWorker(jvm, "spark");
  }

  /** Arraylane, with more threads than the machine has cores. */
  SqlWorker startWithCores(int cores) {
    return new SqlWorker(
        Jvm.spark(SPARK_VERSION)
            .withExtension()
            .with("-Xmx" + heap, "-Dspark.master=local[" + cores + "]"),
        "spark");
  }

  SqlWorker startWithTableFormats(Path warehouse) {
    return new SqlWorker(
        Jvm.withTableFormats()
            .withJar()
            .with(
                "-Xmx" + heap,
                "-Dspark.sql.extensions="
                    + ArraylaneExtensions.class.getName()
                    + ","
                    + Jvm.FORMAT_EXTENSIONS,
                "-Dspark.sql.catalog.ice.warehouse=" + warehouse),
        "spark");
  }

  /** The folders of the real embeddings, by their tables' names. */
  Map<String, Path> embeddings() {
    return Map.of(
        "texts",
        data.resolve("texts-60000"),
        "tokens",
        data.resolve("tokens-500000"),
        "words",
        data.resolve("words-60000"));
  }

  void buildEmbeddings(Python python) {
    if (!Files.exists(embeddings().get("tokens").resolve("_SUCCESS"))) {
      System.err.printf("Embedding texts into %s, once: up to ten minutes%n", data);
      python.call("embeddings.build", data.toString());
    }
    if (!Files.exists(embeddings().get("words").resolve("_SUCCESS"))) {
      python.call("embeddings.build_words", data.toString());
    }
  }

  /** Spark's statement that names a folder of Parquet files. */
  static String view(String name, Path folder) {
    return "CREATE OR REPLACE TEMP VIEW %s USING parquet OPTIONS (path %s)"
        .formatted(name, quoted(folder));
  }

  static String quoted(Path folder) {
    return Literal.create(folder.toString(), DataTypes.StringType).sql();
  }
}
