package io.arraylane.function.higherorder;

import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.FunctionWithLambda;
import io.arraylane.function.LambdaCall;
import io.arraylane.function.RowKernel;
import io.arraylane.function.RowLambda;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.interop.HigherOrderNode.Parameter;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Sizes;
import io.arraylane.vector.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * {@code list_filter(array(1, 2), x -> x > 1)} is [2]. As in DuckDB, the body is cast to BOOLEAN.
 */
public record ListFilter() implements FunctionWithLambda {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "list_filter",
          2,
          2,
          "_FUNC_(x, e -> test) - Returns the elements for which the lambda is true. A second parameter, as in (e, i) -> test, is the index from 0.",
          "SELECT _FUNC_(array(5, 6, 7), (e, i) -> e > 6 OR i = 0)",
          "[5,7]",
          arguments -> Call.of(arguments.name(), new ListFilter(), arguments));

  @Override
  public List<Parameter> parameters(Call call, int written) {
    return FunctionWithLambda.elementAndIndex(call, written);
  }

  @Override
  public Optional<Call> coerced(LambdaCall call) {
    return call.lambda().dataType() instanceof BooleanType
        ? Optional.empty()
        : Optional.of(call.withBodyAs(DataTypes.BooleanType));
  }

  @Override
  public DataType resultType(Call call) {
    return Sizes.eraseOuter(call.child(0).dataType());
  }

  @Override
  public SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    return arguments -> {
      ArrayData list = (ArrayData) arguments[0];
      RowLambda lambda = (RowLambda) arguments[1];
      List<Object> kept = new ArrayList<>();
      for (int i = 0; i < list.numElements(); i++) {
        Object element = lambda.setElement(0, list, i);
        if (Objects.equals(lambda.evaluate(), true)) {
          kept.add(InternalRow.copyValue(element));
        }
      }
      return new GenericArrayData(kept.toArray());
    };
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return Verdict.taken(LambdaForms.filter(call.child(0), call.child(1), type));
  }
}
