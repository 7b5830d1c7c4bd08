package io.arraylane.examples;

import static io.arraylane.functions.array_cosine_distance;
import static org.apache.spark.sql.functions.col;

import io.arraylane.Arraylane;
import io.arraylane.ArraylaneExtensions;
import java.io.IOException;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A spark-submit job: the k nearest rows of a Parquet table to each of its first rows. */
public final class NearestRows {
  private static final int QUERIES = 3;
  private static final String USAGE =
      """
      usage: spark-submit --jars ARRAYLANE_JAR --class io.arraylane.examples.NearestRows \\
               EXAMPLES_JAR PATH COLUMN K

      Prints the K nearest rows, by cosine distance, to each of the first three rows.

        PATH    a Parquet file or folder
        COLUMN  its vector column
        K       how many neighbours
      """;

  private NearestRows() {}

  public static void main(String[] arguments) throws IOException {
    if (List.of(arguments).contains("--help")) {
      System.out.print(USAGE);
      return;
    } else if (arguments.length != 3 || !arguments[2].matches("[0-9]{1,9}")) {
      System.err.print(USAGE);
      System.exit(2);
    }
    int k = Integer.parseInt(arguments[2]);
    try (SparkSession spark =
        SparkSession.builder()
            .config("spark.sql.extensions", ArraylaneExtensions.class.getName())
            .getOrCreate()) {
      Dataset<Row> rows = spark.read().parquet(arguments[0]);
      Column vector = col("`" + arguments[1].replace("`", "``") + "`");
      Dataset<Row> queries =
          rows.select(vector.as("_vector"))
              .na()
              .drop()
              .limit(QUERIES)
              .withColumn("_query", org.apache.spark.sql.functions.monotonically_increasing_id());
      Column distance = array_cosine_distance(col("_vector"), vector);
      Arraylane.nearestJoin(queries, rows, k, distance)
          .withColumn("_distance", distance)
          .drop("_vector", arguments[1])
          .orderBy("_query", "_distance")
          .show(QUERIES * k, false);
    }
  }
}
