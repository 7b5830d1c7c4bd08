package io.arraylane.function;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;

/** The lambda of a call, for one row: set its parameters, then evaluate it. */
public record RowLambda(List<NamedLambdaVariable> parameters, Expression body, InternalRow row) {
  public void set(int parameter, Object value) {
    parameters.get(parameter).value().set(value);
  }

  /** Sets a parameter to an element of a list. */
  public void set(int parameter, ArrayData list, int index) {
    DataType type = parameters.get(parameter).dataType();
    set(parameter, list.isNullAt(index) ? null : list.get(index, type));
  }

  /** A copy of the body's value, as the body may reuse its memory for the next element. */
  public Object evaluate() {
    return InternalRow.copyValue(body.eval(row));
  }
}
