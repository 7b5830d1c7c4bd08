package io.arraylane.function.array;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.RowKernel;
import io.arraylane.function.Verdict;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.cast.SizeCheck;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Sizes;
import io.arraylane.vector.ValueType;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;

/**
 * {@code array_length(array_value(array_value(7, 8)), 2)} is 2: the length of one dimension.
 *
 * @param array the argument's type, which gives the inner lengths that are declared. The others are
 *     measured in each row
 */
record DimensionLength(DataType array) implements ArraylaneFunction {
  private static final ArrayLength OUTERMOST = new ArrayLength();

  static Call bind(Arguments arguments) {
    Expression array = arguments.list(0);
    Expression dimension = arguments.integer(1);
    DimensionLength function = new DimensionLength(array.dataType());
    Optional<String> refusal =
        arguments
            .constant(1, IntegralType.class)
            .flatMap(constant -> function.outOfRange(((Number) constant).longValue()));
    if (refusal.isPresent()) {
      throw arguments.refusal(refusal.get());
    }
    return Call.of(arguments.name(), function, List.of(array, dimension));
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    return new DimensionLength(call.child(0).dataType());
  }

  @Override
  public DataType resultType(Call call) {
    return DataTypes.IntegerType;
  }

  @Override
  public boolean makesNulls() {
    return levels().stream().skip(1).anyMatch(level -> !(level instanceof FixedArrayType));
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    RowKernel outermost = OUTERMOST.rowKernel(call, kernels);
    if (isOfOutermost(call)) {
      return outermost;
    }
    // An inner length is read from the type, so the row is first checked against the type.
    RowKernel check = SizeCheck.of(call.prettyName(), call.child(0), array).newRowKernel(kernels);
    return arguments -> {
      check.compute(arguments);
      long dimension = ((Number) arguments[1]).longValue();
      return dimension == 1
          ? outermost.compute(arguments)
          : innerLength(call, (ArrayData) arguments[0], dimension);
    };
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return isOfOutermost(call)
        ? OUTERMOST.batchForm(call, type, kernels)
        : BatchForm.notVectorised(call);
  }

  private static boolean isOfOutermost(Call call) {
    return call.child(1) instanceof Literal constant
        && constant.value() instanceof Number dimension
        && dimension.longValue() == 1;
  }

  private Integer innerLength(Call call, ArrayData row, long dimension) {
    Optional<String> refusal = outOfRange(dimension);
    if (refusal.isPresent()) {
      throw call.failure(refusal.get());
    } else if (levels().get((int) dimension - 1) instanceof FixedArrayType fixed) {
      return fixed.size();
    }
    IntSummaryStatistics lengths = lengths(row, (int) dimension).summaryStatistics();
    if (lengths.getCount() == 0) {
      return null;
    } else if (lengths.getMin() != lengths.getMax()) {
      throw call.failure(
          "dimension %d %s"
              .formatted(dimension, SizeErrors.ragged(lengths.getMin(), lengths.getMax())));
    }
    return lengths.getMin();
  }

  private static IntStream lengths(ArrayData list, int dimension) {
    return dimension == 1
        ? IntStream.of(list.numElements())
        : IntStream.range(0, list.numElements())
            .filter(i -> !list.isNullAt(i))
            .flatMap(i -> lengths(list.getArray(i), dimension - 1));
  }

  private Optional<String> outOfRange(long dimension) {
    int depth = levels().size();
    return dimension < 1 || dimension > depth
        ? Optional.of(
            "dimension %d is out of range, as %s has %d"
                .formatted(dimension, Sizes.describe(array), depth))
        : Optional.empty();
  }

  private List<ArrayType> levels() {
    List<ArrayType> levels = new ArrayList<>();
    for (DataType level = array; level instanceof ArrayType list; level = list.elementType()) {
      levels.add(list);
    }
    return levels;
  }
}
