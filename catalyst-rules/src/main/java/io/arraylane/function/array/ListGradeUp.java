package io.arraylane.function.array;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.KernelFunction;
import io.arraylane.function.RowKernel;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.list.ArgSort;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueType;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;

/** {@code list_grade_up(array(8, 9, 7))} is [3, 1, 2]: the indexes that would sort the list. */
public record ListGradeUp(boolean descending, boolean nullsFirst, int size)
    implements KernelFunction {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "list_grade_up",
          1,
          3,
          "_FUNC_(x[, order[, nulls]]) - Returns the indexes, from 1, of the elements in sorted"
              + " order. The order is 'ASC' or 'DESC', and nulls is 'NULLS LAST' or 'NULLS FIRST'.",
          "SELECT _FUNC_(array(8, 9, 7), 'DESC')",
          "[2,1,3]",
          ListGradeUp::bind);

  private static Expression bind(Arguments arguments) {
    ListGradeUp function =
        new ListGradeUp(
            choosesOther(arguments, 1, "ASC", "DESC"),
            choosesOther(arguments, 2, "NULLS LAST", "NULLS FIRST"),
            ANY_SIZE);
    return Call.of(arguments.name(), function, List.of(arguments.sortableList(0))).rebind();
  }

  private static boolean choosesOther(
      Arguments arguments, int position, String usual, String other) {
    if (position >= arguments.size()) {
      return false;
    }
    String word = arguments.constant(position, StringType.class).map(Object::toString).orElse("");
    if (!word.equalsIgnoreCase(usual) && !word.equalsIgnoreCase(other)) {
      throw arguments.refusal(
          "argument %d must be the constant '%s' or '%s', but is %s"
              .formatted(position + 1, usual, other, arguments.get(position).sql()));
    }
    return word.equalsIgnoreCase(other);
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    return new ListGradeUp(descending, nullsFirst, FixedArrayType.sizeOf(call.child(0).dataType()));
  }

  @Override
  public DataType resultType(Call call) {
    return Numbers.list(Primitive.LONG, size, false);
  }

  @Override
  public SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  @Override
  public boolean isWorthABatch() {
    return true;
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return new ArgSort(descending, nullsFirst, size);
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return Primitives.isFlatList(call.child(0).dataType())
        ? KernelFunction.super.batchForm(call, type, kernels)
        : Verdict.declined("only a list of numbers or booleans is sorted in batches");
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    if (Primitives.isFlatList(call.child(0).dataType())) {
      return KernelFunction.super.rowKernel(call, kernels);
    }
    DataType element = ((ArrayType) call.child(0).dataType()).elementType();
    Comparator<Object> ascending = TypeUtils.getInterpretedOrdering(element);
    Comparator<Object> ofValues = descending ? ascending.reversed() : ascending;
    Comparator<Object> order =
        nullsFirst ? Comparator.nullsFirst(ofValues) : Comparator.nullsLast(ofValues);
    return arguments -> {
      Object[] values = ((ArrayData) arguments[0]).toObjectArray(element);
      if (size != ANY_SIZE && values.length != size) {
        throw call.failure(fault(arguments));
      }
      return UnsafeArrayData.fromPrimitiveArray(
          IntStream.range(0, values.length)
              .boxed()
              .sorted(Comparator.comparing(i -> values[i], order))
              .mapToLong(i -> i + 1L)
              .toArray());
    };
  }

  @Override
  public String fault(Object[] arguments) {
    return SizeErrors.isNotAsDeclared(size, ((ArrayData) arguments[0]).numElements());
  }

  @Override
  public Optional<String> sql(Call call) {
    return Optional.of(spelled(call, call.child(0).sql()));
  }

  @Override
  public Optional<String> inPlans(Call call) {
    return Optional.of(spelled(call, call.child(0).toString()));
  }

  private String spelled(Call call, String list) {
    String order = descending ? ", 'DESC'" : nullsFirst ? ", 'ASC'" : "";
    return "%s(%s%s%s)"
        .formatted(call.prettyName(), list, order, nullsFirst ? ", 'NULLS FIRST'" : "");
  }
}
