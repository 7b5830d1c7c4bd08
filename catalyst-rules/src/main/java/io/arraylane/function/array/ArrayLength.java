package io.arraylane.function.array;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.RowKernel;
import io.arraylane.function.Verdict;
import io.arraylane.function.list.ListSize;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ValueType;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** {@code array_length(array(7, 8))} is 2: the length of a list or an array. */
public record ArrayLength() implements ArraylaneFunction {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "array_length",
          1,
          2,
          "_FUNC_(x[, dimension]) - Returns the length of a list or an array. Dimension 1 is the"
              + " outermost.",
          "SELECT _FUNC_(array_value(array_value(1, 2, 3)), 2)",
          "3",
          arguments ->
              arguments.size() == 1
                  ? of(arguments.name(), arguments.list(0))
                  : DimensionLength.bind(arguments));

  public static Call of(String name, Expression list) {
    return Call.of(name, new ArrayLength(), List.of(list));
  }

  @Override
  public DataType resultType(Call call) {
    return DataTypes.IntegerType;
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    return arguments -> ((ArrayData) arguments[0]).numElements();
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return Verdict.taken(BatchForm.kernel(ListSize::new, List.of(call.child(0))));
  }
}
