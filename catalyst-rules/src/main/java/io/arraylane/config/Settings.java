package io.arraylane.config;

import io.arraylane.interop.Errors;
import io.arraylane.kernel.Kernels;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/** The session's {@code spark.arraylane.*} settings. Only the recall changes an answer. */
public final class Settings {
  public static final String COLUMNAR = "spark.arraylane.columnar.enabled";
  public static final String PARQUET = "spark.arraylane.parquet.enabled";
  public static final String SIMD = "spark.arraylane.simd.enabled";
  public static final String BATCH_BYTES = "spark.arraylane.batchBytes";

  public static final String RECALL = "spark.arraylane.recall";

  private Settings() {}

  /** For an approximate join that names none. */
  public static double recall() {
    String text = SQLConf.get().getConfString(RECALL, "0.95");
    double recall = NumberUtils.toDouble(text, Double.NaN);
    if (!(recall > 0 && recall <= 1)) {
      throw Errors.atRuntime(
          "%s is '%s', not a number above 0 and at most 1".formatted(RECALL, text));
    }
    return recall;
  }

  public static boolean columnar() {
    return isOn(COLUMNAR);
  }

  public static boolean parquet() {
    return isOn(PARQUET);
  }

  public static Kernels kernels() {
    return isOn(SIMD) ? Kernels.FASTEST : Kernels.SCALAR;
  }

  /** How many bytes of list elements are worked on at a time. */
  public static int batchBytes() {
    String text = SQLConf.get().getConfString(BATCH_BYTES, "256k");
    long bytes;
    try {
      bytes = JavaUtils.byteStringAsBytes(text);
    } catch (NumberFormatException notASize) {
      bytes = 0;
    }
    if (bytes < 1 || bytes > 1 << 30) {
      throw Errors.atRuntime("%s is '%s', not a size from 1b to 1g".formatted(BATCH_BYTES, text));
    }
    return (int) bytes;
  }

  private static boolean isOn(String key) {
    String text = SQLConf.get().getConfString(key, "true").trim();
    if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
      throw Errors.atRuntime("%s is '%s', not true or false".formatted(key, text));
    }
    return Boolean.parseBoolean(text);
  }
}
