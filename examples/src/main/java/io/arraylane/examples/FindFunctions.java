package io.arraylane.examples;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * Hashes the descriptions of Spark's own functions into vectors, and searches them with a phrase.
 */
final class FindFunctions {
  private static final int SIZE = 768;
  private static final String SEARCH =
      """
      SELECT name, round(array_cosine_similarity(v, :query), 3) AS similarity, description
      FROM functions
      ORDER BY similarity DESC
      LIMIT 5""";

  private FindFunctions() {}

  static void show(SparkSession spark, String phrase) {
    List<Row> functions =
        spark.catalog().listFunctions().select("name", "description").na().drop().collectAsList();
    float[] rarity = rarity(functions.stream().map(function -> function.getString(1)).toList());
    List<Row> embedded =
        functions.stream()
            .map(
                each ->
                    RowFactory.create(
                        each.get(0), summary(each.getString(1)), embed(each.getString(1), rarity)))
            .toList();

    String path = spark.conf().get("spark.sql.warehouse.dir") + "/functions";
    spark
        .createDataFrame(
            embedded, StructType.fromDDL("name STRING, description STRING, v ARRAY<FLOAT>"))
        .selectExpr("name", "description", "v::FLOAT[768]")
        .write()
        .parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("functions");

    System.out.printf(
        "Wrote %d function descriptions to Parquet as FLOAT[%d].%n%n%s%n%n",
        functions.size(), SIZE, SEARCH);
    System.out.printf("Nearest to \"%s\":%n", phrase);
    Dataset<Row> nearest =
        spark.sql(SEARCH, Map.<String, Object>of("query", embed(phrase, rarity)));
    nearest.show(5, 80);
    // The query vector would fill the screen.
    System.out.println(
        nearest
            .queryExecution()
            .executedPlan()
            .toString()
            .replaceAll("\\[[-0-9.E,]{60,}[^\\]]*\\]", "[...]")
            .replaceAll(" Batched: .*(Format: [^,]*).*", " $1"));
  }

  private static String summary(String description) {
    return description
        .substring(description.indexOf(" - ") + 1)
        .replaceAll("^- |\\s+", " ")
        .strip();
  }

  private static IntStream slots(String text) {
    return Pattern.compile("[a-z]{3,}")
        .matcher(text.toLowerCase(Locale.ROOT))
        .results()
        .mapToInt(word -> Math.floorMod(word.group().replaceAll("s$", "").hashCode(), SIZE))
        .distinct();
  }

  /** A word counts for more the fewer texts have it. */
  private static float[] rarity(List<String> texts) {
    float[] weights = new float[SIZE];
    texts.stream().flatMapToInt(FindFunctions::slots).forEach(slot -> weights[slot]++);
    for (int slot = 0; slot < SIZE; slot++) {
      weights[slot] = (float) Math.log((texts.size() + 1.0) / (weights[slot] + 1));
    }
    return weights;
  }

  private static float[] embed(String text, float[] rarity) {
    float[] vector = new float[SIZE];
    slots(text).forEach(slot -> vector[slot] = rarity[slot]);
    return vector;
  }
}
