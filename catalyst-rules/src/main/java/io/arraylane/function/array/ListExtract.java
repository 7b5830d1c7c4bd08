package io.arraylane.function.array;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.RowKernel;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.function.list.Subscript;
import io.arraylane.interop.Casts;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Function2;

/** {@code list_extract(array(7, 8), -1)} is 8: counted from 1, and NULL out of range. */
public record ListExtract() implements ArraylaneFunction {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "list_extract",
          2,
          2,
          "_FUNC_(x, i) - Returns element i, counting from 1, or from the end if i is negative."
              + " Returns NULL if there is none.",
          "SELECT _FUNC_(array(7, 8, 9), -1)",
          "9",
          arguments ->
              Call.of(
                  arguments.name(),
                  new ListExtract(),
                  List.of(arguments.list(0), arguments.integer(1))));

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
  public RowKernel rowKernel(Call call, Kernels kernels) {
    Function2<SpecializedGetters, Object, Object> element =
        InternalRow.getAccessor(call.dataType(), true);
    return arguments -> {
      ArrayData list = (ArrayData) arguments[0];
      long index = ((Number) arguments[1]).longValue();
      long position = index < 0 ? list.numElements() + index : index - 1;
      return position >= 0 && position < list.numElements()
          ? element.apply(list, (int) position)
          : null;
    };
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    // An index beyond INT is out of range of every list, and this cast makes it NULL.
    Expression index =
        call.child(1).dataType().equals(DataTypes.IntegerType)
            ? call.child(1)
            : Casts.inMode(call.child(1), DataTypes.IntegerType, EvalMode.TRY());
    return Verdict.taken(
        BatchForm.kernel(
            () -> Subscript.fromOne(type, Validity.NULL, Validity.NULL),
            List.of(call.child(0), index)));
  }
}
