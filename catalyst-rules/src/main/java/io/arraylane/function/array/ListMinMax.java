package io.arraylane.function.array;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.KernelFunction;
import io.arraylane.function.RowKernel;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.function.list.ListExtreme;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Primitives;
import io.arraylane.vector.ValueType;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ArrayMax;
import org.apache.spark.sql.catalyst.expressions.ArrayMin;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/** {@code list_max(array(4, NULL, 7))} is 7, as Spark's {@code array_max} is. */
public enum ListMinMax implements KernelFunction {
  MIN,
  MAX;

  public FunctionDefinition definition() {
    return new FunctionDefinition(
        this == MAX ? "list_max" : "list_min",
        1,
        1,
        "_FUNC_(x) - Returns the %s element, skipping NULLs. Returns NULL if there is none."
            .formatted(this == MAX ? "greatest" : "least"),
        "SELECT _FUNC_(array(4, 7, 1, NULL))",
        this == MAX ? "7" : "1",
        arguments -> Call.of(arguments.name(), this, List.of(arguments.sortableList(0))));
  }

  @Override
  public DataType resultType(Call call) {
    return ((ArrayType) call.child(0).dataType()).elementType();
  }

  @Override
  public SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  @Override
  public boolean makesNulls() {
    return true;
  }

  @Override
  public boolean isWorthABatch() {
    return true;
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return new ListExtreme(this == MAX, Primitives.of(call.dataType()).orElseThrow(), kernels);
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return type.isList()
        ? Verdict.declined("only numbers and booleans are compared in batches")
        : KernelFunction.super.batchForm(call, type, kernels);
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    if (Primitives.isFlatList(call.child(0).dataType())) {
      return KernelFunction.super.rowKernel(call, kernels);
    }
    Expression list = new BoundReference(0, call.child(0).dataType(), false);
    Expression sparks = this == MAX ? new ArrayMax(list) : new ArrayMin(list);
    return arguments -> sparks.eval(new GenericInternalRow(arguments));
  }
}
