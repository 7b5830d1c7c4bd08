package io.arraylane.benchmark;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import java.nio.file.Path;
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

  /** A fresh JVM. */
  SqlWorker start(Engine engine) {
    Jvm jvm = Jvm.spark(SPARK_VERSION).with("-Xmx" + heap);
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

  /** Spark's statement that names a folder of Parquet files. */
  static String view(String name, Path folder) {
    return "CREATE OR REPLACE TEMP VIEW %s USING parquet OPTIONS (path %s)"
        .formatted(name, quoted(folder));
  }

  static String quoted(Path folder) {
    return Literal.create(folder.toString(), DataTypes.StringType).sql();
  }
}
