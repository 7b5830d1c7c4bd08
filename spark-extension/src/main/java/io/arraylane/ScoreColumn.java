package io.arraylane;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.coalesce;

import org.apache.spark.sql.Column;

/**
 * A distance or similarity that remembers {@code asc_nulls_first()}. In a window and through Spark
 * Connect, Spark passes that on as {@code asc()}, for which we put NULL distances last.
 */
final class ScoreColumn extends Column {
  private final Column plain;

  private ScoreColumn(Column plain) {
    super(plain.node());
    this.plain = plain;
  }

  static Column of(String function, Column a, Column b) {
    return new ScoreColumn(call_function(function, a, b));
  }

  /** Spark's own calls {@link #asc_nulls_first}. */
  @Override
  public Column asc() {
    return plain.asc();
  }

  /**
   * The analyzer does not take {@code coalesce(x)} for a distance, and the optimizer unwraps it.
   */
  @Override
  public Column asc_nulls_first() {
    return coalesce(plain).asc_nulls_first();
  }
}
