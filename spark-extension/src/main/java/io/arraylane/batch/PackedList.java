package io.arraylane.batch;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.RowKernel;
import io.arraylane.function.SizeRule;
import io.arraylane.function.value.ElementReader;
import io.arraylane.kernel.Kernels;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarArray;

/**
 * The same list as an {@code UnsafeArrayData}, the only layout that Spark copies into a row in
 * bulk.
 */
public record PackedList() implements ArraylaneFunction {
  public static Call of(Expression list) {
    return Call.of("packed", new PackedList(), List.of(list));
  }

  @Override
  public DataType resultType(Call call) {
    return call.child(0).dataType();
  }

  @Override
  public SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    ElementReader reader = new ElementReader(((ArrayType) call.dataType()).elementType());
    return arguments ->
        arguments[0] instanceof ColumnarArray column
            ? ElementReader.toUnsafeArray(reader.read(column))
            : arguments[0];
  }
}
