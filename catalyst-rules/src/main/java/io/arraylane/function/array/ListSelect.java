package io.arraylane.function.array;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.list.SelectElements;
import io.arraylane.interop.Casts;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Primitives;
import io.arraylane.type.Relabel;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;

/** {@code list_select(array(7, 8), array(2, 3))} is [8, NULL]. It has the size of the indexes. */
public record ListSelect(int size) implements ElementPicker {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "list_select",
          2,
          2,
          "_FUNC_(x, indexes) - Returns the elements at the indexes, counting from 1. An index"
              + " that is out of range gives a NULL element.",
          "SELECT _FUNC_(array(7, 8, 9), array(3, 1))",
          "[9,7]",
          ListSelect::bind);

  private static Expression bind(Arguments arguments) {
    Expression indexes = arguments.get(1);
    DataType index = Numbers.leaf(indexes.dataType());
    arguments.require(
        1,
        Numbers.areAt(1, indexes.dataType())
            && (index instanceof IntegralType || index instanceof NullType),
        "a list of integers");
    if (index instanceof NullType) {
      indexes =
          Relabel.to(
              indexes.dataType(), Casts.of(indexes, new ArrayType(DataTypes.IntegerType, true)));
    }
    return Call.of(arguments.name(), new ListSelect(ANY_SIZE), List.of(arguments.list(0), indexes))
        .rebind();
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    return new ListSelect(FixedArrayType.sizeOf(call.child(1).dataType()));
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return new SelectElements(Primitives.valueType(call.dataType()).orElseThrow(), size);
  }

  @Override
  public String fault(Object[] arguments) {
    int count = ((ArrayData) arguments[1]).numElements();
    return size != ANY_SIZE && count != size
        ? SizeErrors.isNotAsDeclared(size, count)
        : "an index is NULL. To get a NULL element, give the index 0";
  }
}
