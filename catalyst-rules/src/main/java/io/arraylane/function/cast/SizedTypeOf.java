package io.arraylane.function.cast;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.RowKernel;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Sizes;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;

/** {@code typeof(array_value(1, 2))} is {@code int[2]}, where Spark's own would hide the size. */
public record SizedTypeOf(String typeName) implements ArraylaneFunction {
  public static Call of(Expression value) {
    return Call.of("typeof", new SizedTypeOf(Sizes.describe(value.dataType())), List.of(value));
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    return new SizedTypeOf(Sizes.describe(call.child(0).dataType()));
  }

  @Override
  public DataType resultType(Call call) {
    return DataTypes.StringType;
  }

  @Override
  public Input input() {
    return Input.TYPES;
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    return arguments -> UTF8String.fromString(typeName);
  }
}
