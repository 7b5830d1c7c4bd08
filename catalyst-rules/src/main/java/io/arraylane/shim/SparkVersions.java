package io.arraylane.shim;

/** Which Sparks the jar was built for. It touches nothing that another Spark or Scala may lack. */
public final class SparkVersions {
  private SparkVersions() {}

  /** Whether Spark's vectorized reader of Parquet knows that encoding. */
  public static boolean readsByteStreamSplit() {
    return !org.apache.spark.package$.MODULE$.SPARK_VERSION().matches("4\\.[0-2]\\..*");
  }

  /** Arraylane relies on Spark's internals, so on any other it stops before it can go wrong. */
  public static void requireSupported() {
    String version = org.apache.spark.package$.MODULE$.SPARK_VERSION();
    if (!version.matches("4\\.[0-3]\\..*")) {
      throw new IllegalStateException(
          "Arraylane runs on Spark 4.0 to 4.3, but this is Spark " + version + ".");
    }
  }
}
