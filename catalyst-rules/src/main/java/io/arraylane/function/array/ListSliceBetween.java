package io.arraylane.function.array;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.list.SliceBetween;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Primitives;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;

/**
 * {@code list_slice(array(7, 8, 9), 2, -1)} is [8, 9]. A slice of a fixed-size array between
 * constants has a size, unless it is empty.
 */
public record ListSliceBetween(int size) implements ElementPicker {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "list_slice",
          3,
          4,
          "_FUNC_(x, first, last[, step]) - Returns the elements from first to last, both included."
              + " Indexes count from 1, or from the end if negative.",
          "SELECT _FUNC_(array(6, 7, 8, 9), 2, -2)",
          "[7,8]",
          ListSliceBetween::bind);

  private static Expression bind(Arguments arguments) {
    List<Expression> checked = new ArrayList<>(List.of(arguments.list(0)));
    for (int i = 1; i < arguments.size(); i++) {
      Expression number = arguments.integer(i);
      checked.add(
          number.dataType() instanceof NullType ? Casts.of(number, DataTypes.IntegerType) : number);
    }
    return Call.of(arguments.name(), new ListSliceBetween(ANY_SIZE), checked).rebind();
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    int whole = FixedArrayType.sizeOf(call.child(0).dataType());
    List<Object> bounds =
        call.childList().stream().skip(1).map(ListSliceBetween::constantOrNull).toList();
    int length = whole == ANY_SIZE || bounds.contains(null) ? 0 : length(whole, bounds);
    return new ListSliceBetween(length > 0 ? length : ANY_SIZE);
  }

  /**
   * Only of literals: {@code current_date()} is foldable too, but changes before the query runs.
   */
  private static Object constantOrNull(Expression bound) {
    if (!bound.foldable()
        || Trees.any(bound, part -> part.children().isEmpty() && !(part instanceof Literal))) {
      return null;
    }
    try {
      return bound.eval(null);
    } catch (Exception leftForARowToRaise) {
      return null;
    }
  }

  private static int length(int whole, List<Object> bounds) {
    long[] numbers = bounds.stream().mapToLong(each -> ((Number) each).longValue()).toArray();
    return SliceBetween.length(whole, numbers[0], numbers[1], numbers.length > 2 ? numbers[2] : 1);
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return new SliceBetween(Primitives.valueType(call.dataType()).orElseThrow(), size);
  }

  @Override
  public String fault(Object[] arguments) {
    int length =
        length(
            ((ArrayData) arguments[0]).numElements(),
            Arrays.asList(arguments).subList(1, arguments.length));
    return length == SliceBetween.ENDLESS
        ? "the step cannot be 0"
        : SizeErrors.isNot(size, length) + ". The list is not of the size that its type declares";
  }
}
