package io.arraylane.function;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.util.ArrayData;

/** The lambda of a call, for one row: set its parameters, then evaluate it. */
public record RowLambda(List<NamedLambdaVariable> parameters, Expression body, InternalRow row) {
  public void set(int parameter, Object value) {
    parameters.get(parameter).value().set(value);
  }

  /**
   * Sets a parameter to an element of a list, and any next one to its index. Returns the element.
   */
  public Object setElement(int parameter, ArrayData list, int index) {
    Object element =
        list.isNullAt(index) ? null : list.get(index, parameters.get(parameter).dataType());
    set(parameter, element);
    if (parameter + 1 < parameters.size()) {
      set(parameter + 1, index);
    }
    return element;
  }

  /** A copy of the body's value, as the body may reuse its memory for the next element. */
  public Object evaluate() {
    return InternalRow.copyValue(body.eval(row));
  }
}
