package io.arraylane.function.higherorder;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.FunctionWithLambda;
import io.arraylane.function.RowKernel;
import io.arraylane.function.RowLambda;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.cast.SizeCheck;
import io.arraylane.interop.HigherOrderNode.Parameter;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/**
 * {@code list_transform(array(1, 2), x -> x * 10)} is [10, 20]. The row kernel serves only the
 * lambdas that cannot be vectorised, and the rows that have failed.
 *
 * @param size of the argument and so of the result, or {@code ANY_SIZE}
 */
public record ListTransform(int size) implements FunctionWithLambda {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "list_transform",
          2,
          2,
          "_FUNC_(x, e -> body) - Applies a lambda to each element of a list or an array. A second"
              + " parameter, as in (e, i) -> body, is the index from 0.",
          "SELECT _FUNC_(array(1, 2), (e, i) -> e * 10 + i)",
          "[10,21]",
          arguments -> Call.of(arguments.name(), over(arguments.get(0)), arguments));

  private static ListTransform over(Expression list) {
    return new ListTransform(FixedArrayType.sizeOf(list.dataType()));
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    return over(call.child(0));
  }

  @Override
  public List<Parameter> parameters(Call call, int written) {
    return FunctionWithLambda.elementAndIndex(call, written);
  }

  @Override
  public DataType resultType(Call call) {
    Expression lambda = call.child(1);
    return size != ANY_SIZE
        ? new FixedArrayType(lambda.dataType(), size)
        : new ArrayType(lambda.dataType(), lambda.nullable());
  }

  @Override
  public SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    return arguments -> {
      ArrayData list = (ArrayData) arguments[0];
      if (size != ANY_SIZE && size != list.numElements()) {
        throw call.failure(SizeErrors.isNotAsDeclared(size, list.numElements()));
      }
      RowLambda lambda = (RowLambda) arguments[1];
      Object[] results = new Object[list.numElements()];
      for (int i = 0; i < results.length; i++) {
        lambda.setElement(0, list, i);
        results[i] = lambda.evaluate();
      }
      return new GenericArrayData(results);
    };
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    BatchForm list = SizeCheck.requireSize(call.child(0), size, Validity.FAILED);
    return Verdict.taken(LambdaForms.transform(List.of(list), call.child(1)));
  }
}
