package io.arraylane.batch;

import io.arraylane.function.ElementReader;
import io.arraylane.interop.StrictExpression;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarArray;

/**
 * The same list as an {@code UnsafeArrayData}, the only layout that Spark copies into a row in
 * bulk.
 */
public final class PackedList extends StrictExpression {
  private static final long serialVersionUID = 1L;

  public PackedList(Expression list) {
    super(List.of(list));
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new PackedList(replacements.get(0));
  }

  @Override
  public String prettyName() {
    return "packed";
  }

  @Override
  public String nodeName() {
    return prettyName();
  }

  @Override
  public DataType dataType() {
    return child(0).dataType();
  }

  @Override
  public Object compute(Object list, Object unused) {
    return list instanceof ColumnarArray column
        ? ElementReader.toUnsafeArray(
            new ElementReader(((ArrayType) dataType()).elementType()).read(column))
        : list;
  }
}
