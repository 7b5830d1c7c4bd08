package io.arraylane.plan;

import io.arraylane.interop.PlaceholderNode;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/**
 * Stands for the score in a join's own expressions. A column would not do: its id differs between
 * equal plans, which Spark then neither reuses nor finds in its cache.
 */
public final class ScoreOfPair extends PlaceholderNode {
  private static final long serialVersionUID = 1L;

  private final DataType type;

  public ScoreOfPair(DataType type) {
    super(List.of(), type);
    this.type = type;
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return this;
  }

  @Override
  public DataType dataType() {
    return type;
  }

  @Override
  public String toString() {
    return "score";
  }
}
