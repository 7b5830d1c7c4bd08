package io.arraylane.shapes;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;

/**
 * A random query with one right answer, and the settings to run it under.
 *
 * @param stockSql the same query without our functions
 */
record Shape(long seed, String sql, String stockSql, Map<String, String> settings) {
  private record Setting(int oneIn, String key, String value) {}

  private static final List<Setting> OCCASIONAL =
      List.of(
          new Setting(3, "spark.sql.autoBroadcastJoinThreshold", "-1"),
          new Setting(3, "spark.sql.parquet.columnarReaderBatchSize", "7"),
          new Setting(3, "spark.arraylane.batchBytes", "300"),
          new Setting(4, "spark.sql.adaptive.coalescePartitions.enabled", "false"),
          new Setting(5, "spark.sql.ansi.enabled", "false"),
          new Setting(6, "spark.sql.columnVector.offheap.enabled", "true"),
          new Setting(6, "spark.arraylane.parquet.enabled", "false"),
          new Setting(16, "spark.sql.codegen.wholeStage", "false"),
          new Setting(20, "spark.arraylane.columnar.enabled", "false"));

  static Shape of(long seed) {
    Random random = random(seed);
    String sql = new Queries(random, true).next();
    return new Shape(seed, sql, new Queries(random(seed), false).next(), settings(random));
  }

  boolean isOrdered() {
    return sql.endsWith(Queries.TOTAL_ORDER);
  }

  /** The first draws of {@link Random} are alike for seeds that are close. */
  private static Random random(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }

  private static Map<String, String> settings(Random random) {
    Map<String, String> settings = new TreeMap<>();
    settings.put("spark.sql.adaptive.enabled", String.valueOf(random.nextBoolean()));
    // Spark's default is dear, so it is the rarest.
    settings.put(
        "spark.sql.shuffle.partitions",
        random.nextInt(16) == 0 ? "200" : random.nextBoolean() ? "3" : "4");
    for (Setting setting : OCCASIONAL) {
      if (random.nextInt(setting.oneIn()) == 0) {
        settings.put(setting.key(), setting.value());
      }
    }
    return settings;
  }
}
