package io.arraylane.analysis.registry;

import io.arraylane.interop.PlaceholderNode;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Carries a value to a table function, unseen by the analyzer. Spark resolves a function's
 * arguments before it calls the function, and would fail on an expression of a table's columns.
 */
final class Opaque extends PlaceholderNode {
  private static final long serialVersionUID = 1L;

  final transient Object value;

  Opaque(Object value) {
    super(List.of(), value);
    this.value = value;
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return this;
  }

  @Override
  public DataType dataType() {
    return DataTypes.NullType;
  }

  @Override
  public String toString() {
    return value instanceof Expression ? value.toString() : "...";
  }
}
