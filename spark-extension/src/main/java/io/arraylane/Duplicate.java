package io.arraylane;

import static io.arraylane.JoinArguments.require;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Column;

/**
 * What makes a row a duplicate, for {@link Arraylane#deduplicate}: an earlier row within a
 * threshold. As with Spark's readers, each method changes this object and returns it.
 */
public final class Duplicate {
  final String vector;
  final boolean isSimilarity;
  final double bound;
  final List<Column> order = new ArrayList<>();
  final List<String> keys = new ArrayList<>();
  Double recall;

  private Duplicate(String vector, boolean isSimilarity, double bound) {
    this.vector = vector;
    this.isSimilarity = isSimilarity;
    this.bound = bound;
  }

  /** The vectors in this column have at least this cosine similarity. */
  public static Duplicate similarity(String vector, double least) {
    require(Math.abs(least) <= 1, "similarity must be a cosine, from -1 to 1, but is " + least);
    return new Duplicate(vector, true, least);
  }

  /** The vectors in this column are at most this Euclidean distance apart. */
  public static Duplicate distance(String vector, double greatest) {
    require(
        greatest >= 0 && Double.isFinite(greatest),
        "distance must be finite and at least 0, but is " + greatest);
    return new Duplicate(vector, false, greatest);
  }

  /**
   * What makes a row earlier, as for {@code Dataset.orderBy}; it is required. Ties are settled by
   * the rows' contents, and of equal rows exactly one stays.
   */
  public Duplicate orderBy(Column key, Column... more) {
    order.add(key);
    order.addAll(List.of(more));
    return this;
  }

  /** The two rows must also be equal in these columns. */
  public Duplicate on(String key, String... more) {
    keys.add(key);
    keys.addAll(List.of(more));
    return this;
  }

  /** The share of the matching pairs to find. Without it, the result is exact. */
  public Duplicate recall(double share) {
    recall = JoinArguments.checkedRecall(share);
    return this;
  }
}
