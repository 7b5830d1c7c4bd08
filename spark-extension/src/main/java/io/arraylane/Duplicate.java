package io.arraylane;

import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;

/**
 * What makes a row a duplicate, for {@link Arraylane#deduplicate}: an earlier row that was kept is
 * within a threshold. As with Spark's readers, each method changes this object and returns it.
 */
public final class Duplicate {
  private final Options options = new Options();

  private Duplicate(String vector, String measure, double threshold) {
    options.set("vector", vector);
    options.set(measure, threshold);
  }

  /** The vectors in this column have at least this cosine similarity. */
  public static Duplicate similarity(String vector, double least) {
    return new Duplicate(vector, "similarity", least);
  }

  /** The vectors in this column are at most this Euclidean distance apart. */
  public static Duplicate distance(String vector, double greatest) {
    return new Duplicate(vector, "distance", greatest);
  }

  /**
   * What makes a row earlier, as for {@code Dataset.orderBy}; only groups do without it. Ties are
   * settled by the rows' contents, and of equal rows exactly one stays.
   */
  public Duplicate orderBy(Column key, Column... more) {
    options.add("order_by", key, more);
    return this;
  }

  /** The two rows must also be equal in these columns. */
  public Duplicate on(String key, String... more) {
    options.add("on", key, more);
    return this;
  }

  /** Rows that are already kept. They come first, and are neither changed nor returned. */
  public Duplicate against(Dataset<?> corpus) {
    options.set("against", corpus);
    return this;
  }

  /** The share of the matching pairs to find. Without it, the result is exact. */
  public Duplicate recall(double share) {
    options.set("recall", share);
    return this;
  }

  Map<String, Object> arguments(Dataset<?> rows) {
    return options.with(Map.of("df", rows));
  }
}
