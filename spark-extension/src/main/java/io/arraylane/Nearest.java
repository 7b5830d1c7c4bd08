package io.arraylane;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;

/**
 * What {@link Arraylane#nearestJoin(Dataset, Dataset, int, Nearest)} ranks by, and its options. As
 * with Spark's readers, each method changes this object and returns it.
 *
 * <p>A right column that has a namesake on the left gets the suffix {@code _right}, and the score
 * and the conditions may call it that. A score that is a {@code Column} and needs no such name
 * leaves the names alone.
 */
public final class Nearest {
  private final Options options = new Options();

  private Nearest() {}

  /** A number that rises or falls with a distance or similarity of a vector from each side. */
  public static Nearest by(Column score) {
    return new Nearest().set("by", score);
  }

  /**
   * A metric of both sides' column: {@code cosine}, {@code l2}, {@code inner_product}, {@code l1},
   * {@code hamming}, {@code jaccard} or {@code maxsim}.
   */
  public static Nearest by(String metric, String vector) {
    return by(metric, vector, vector);
  }

  /** For sides that name their vectors differently. */
  public static Nearest by(String metric, String leftVector, String rightVector) {
    return new Nearest().set("by", metric).set("vector", List.of(leftVector, rightVector));
  }

  /** {@code inner}, or {@code left} to keep the left rows that have no match. */
  public Nearest how(String type) {
    return set("how", type);
  }

  /** Pairs only rows in which these columns are equal. The result has each once. */
  public Nearest on(String key, String... more) {
    return add("on", key, more);
  }

  /** A condition that a pair must pass before it is ranked. */
  public Nearest where(Column condition) {
    return add("where", condition, new Object[0]);
  }

  /** The same, in SQL. */
  public Nearest where(String condition) {
    return add("where", condition, new Object[0]);
  }

  /**
   * Pairs that must not match, which are left out before the ranking. Its columns name columns of
   * the two sides, as the result does.
   */
  public Nearest exclude(Dataset<?> pairs) {
    return set("exclude", pairs);
  }

  /** Gives a left row its k nearest for each value of these right columns. */
  public Nearest per(String column, String... more) {
    return add("per", column, more);
  }

  /** Gives a left row at most one match, the best, for each value of these right columns. */
  public Nearest distinctBy(String column, String... more) {
    return add("distinct_by", column, more);
  }

  /** Adds a column with the score. */
  public Nearest score(String name) {
    return set("score", name);
  }

  /** Adds a column with 1 for a left row's nearest, 2 for the next, and so on. */
  public Nearest rank(String name) {
    return set("rank", name);
  }

  /** The share of the true neighbours to find. Without it, the join is exact. */
  public Nearest recall(double share) {
    return set("recall", share);
  }

  Map<String, Object> arguments(Dataset<?> left, Dataset<?> right, int k) {
    return options.with(Map.of("left", left, "right", right, "k", k));
  }

  private Nearest set(String name, Object value) {
    options.set(name, value);
    return this;
  }

  private Nearest add(String name, Object first, Object[] more) {
    options.add(name, first, more);
    return this;
  }
}
