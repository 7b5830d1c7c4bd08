package io.arraylane.function.array;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.function.Call;
import io.arraylane.function.KernelFunction;
import io.arraylane.function.RowKernel;
import io.arraylane.function.SizeRule;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Primitives;
import io.arraylane.type.Sizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Function2;

/** A function that picks elements of its first argument, a list of any type, by their positions. */
interface ElementPicker extends KernelFunction {
  /** The size of the result, or {@code ANY_SIZE}. */
  int size();

  @Override
  default DataType resultType(Call call) {
    DataType element = ((ArrayType) call.child(0).dataType()).elementType();
    return size() == ANY_SIZE
            || Sizes.exceededLimit(new FixedArrayType(element, size())).isPresent()
        ? new ArrayType(element, true)
        : new FixedArrayType(element, size());
  }

  @Override
  default SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  @Override
  default boolean isWorthABatch() {
    return true;
  }

  /** For elements that the core does not hold, such as strings, the kernel picks positions. */
  @Override
  default RowKernel rowKernel(Call call, Kernels kernels) {
    if (Primitives.valueType(call.dataType()).isPresent()) {
      return KernelFunction.super.rowKernel(call, kernels);
    }
    List<Expression> standIns = new ArrayList<>(call.childList());
    standIns.set(0, new BoundReference(0, new ArrayType(DataTypes.IntegerType, false), false));
    RowKernel ofPositions = Call.of(call.prettyName(), this, standIns).newRowKernel(kernels);
    Function2<SpecializedGetters, Object, Object> element =
        InternalRow.getAccessor(((ArrayType) call.dataType()).elementType(), true);
    return arguments -> {
      ArrayData list = (ArrayData) arguments[0];
      Object[] withPositions = arguments.clone();
      withPositions[0] =
          UnsafeArrayData.fromPrimitiveArray(IntStream.range(0, list.numElements()).toArray());
      ArrayData positions = (ArrayData) ofPositions.compute(withPositions);
      Object[] picked = new Object[positions.numElements()];
      Arrays.setAll(
          picked, i -> positions.isNullAt(i) ? null : element.apply(list, positions.getInt(i)));
      return new GenericArrayData(picked);
    };
  }
}
