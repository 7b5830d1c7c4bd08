package io.arraylane.function.cast;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.Lambdas;
import io.arraylane.function.RowKernel;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.list.RequireSize;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Primitives;
import io.arraylane.type.Sizes;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/**
 * {@code array(1, 2)::INT[2]}: the argument, once every array in it is seen to have the size that
 * {@code target} gives it. The argument already has the right element types.
 *
 * @param nullOnMismatch whether an array of another size becomes NULL, and not an error
 * @param subject how the error starts, such as with a column or a function
 */
public record SizeCheck(DataType target, boolean nullOnMismatch, String subject)
    implements ArraylaneFunction {

  /** A check whose error starts with {@code subject}. */
  public static Call of(String subject, Expression value, DataType target) {
    return new SizeCheck(target, false, subject).callOn(value);
  }

  /** The check of a cast; {@code nullOnMismatch} for {@code try_cast}. */
  public static Call ofCast(Expression value, DataType target, boolean nullOnMismatch) {
    return new SizeCheck(target, nullOnMismatch, "cast to " + Sizes.describe(target)).callOn(value);
  }

  /** A cast to a type with sizes, as Spark's cast to plain lists and our check. */
  public static Call ofCast(Cast cast) {
    DataType target = cast.dataType();
    return ofCast(
        Casts.like(cast, cast.child(), Sizes.erase(target)),
        target,
        cast.evalMode().equals(EvalMode.TRY()));
  }

  /** The value that the node checks, if the node is a size check. */
  public static Optional<Expression> checkedBy(Expression node) {
    return node instanceof Call call && call.function() instanceof SizeCheck
        ? Optional.of(call.child(0))
        : Optional.empty();
  }

  /** What is cast, if the node is a size check. */
  public static Optional<Expression> operandOf(Expression node) {
    return checkedBy(node).map(value -> value instanceof Cast cast ? cast.child() : value);
  }

  private Call callOn(Expression value) {
    return Call.of(nullOnMismatch ? "try_cast" : "cast", this, List.of(value));
  }

  @Override
  public DataType resultType(Call call) {
    DataType sized = Sizes.copy(target, call.child(0).dataType());
    return nullOnMismatch ? sized.asNullable() : sized;
  }

  @Override
  public SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  @Override
  public boolean makesNulls() {
    return nullOnMismatch;
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    SizeTree sizes = SizeTree.of(call.dataType());
    return arguments -> {
      Object value = arguments[0];
      SizeTree.Mismatch mismatch = sizes.firstMismatch(value);
      if (mismatch == null) {
        return value;
      } else if (nullOnMismatch) {
        return sizes.withoutMismatches(value);
      }
      throw Errors.atRuntime(
          subject + ": " + SizeErrors.isNot(mismatch.expected(), mismatch.found()));
    };
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    if (!(call.dataType() instanceof ArrayType sized)) {
      return BatchForm.notVectorised(call);
    }
    Expression list = call.child(0);
    if (Sizes.any(sized.elementType())) {
      LambdaFunction checkEach =
          Lambdas.over(
              (ArrayType) list.dataType(),
              element -> ofCast(element, sized.elementType(), nullOnMismatch));
      list = new ArrayTransform(list, checkEach);
    }
    return Verdict.taken(
        requireSize(
            list, FixedArrayType.sizeOf(sized), nullOnMismatch ? Validity.NULL : Validity.FAILED));
  }

  /**
   * The lists, with each of another size in the state {@code onMismatch}. It may be {@code
   * ANY_SIZE}.
   */
  public static BatchForm requireSize(Expression list, int size, byte onMismatch) {
    return Primitives.valueType(list.dataType())
        .filter(type -> size != ANY_SIZE)
        .map(type -> BatchForm.kernel(() -> new RequireSize(type, size, onMismatch), List.of(list)))
        .orElseGet(() -> new BatchForm.Value(list));
  }

  @Override
  public Optional<String> sql(Call call) {
    String keyword = call.prettyName().toUpperCase(Locale.ROOT);
    String type = Sizes.describe(target).toUpperCase(Locale.ROOT);
    return operandOf(call).map(value -> "%s(%s AS %s)".formatted(keyword, value.sql(), type));
  }

  @Override
  public Optional<String> inPlans(Call call) {
    return operandOf(call)
        .map(value -> "%s(%s as %s)".formatted(call.prettyName(), value, Sizes.describe(target)));
  }
}
