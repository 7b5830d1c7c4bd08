package io.arraylane.function.embedding;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.KernelFunction;
import io.arraylane.function.SizeRule;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.metric.MatrixProduct;
import io.arraylane.interop.Errors;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.vector.Primitive;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/**
 * {@code array_matmul(array(array(1, 2)), array(3, 4))} is [11.0].
 *
 * @param height of the matrix, and so the size of the result, or {@code ANY_SIZE}
 */
public record Matmul(Primitive precision, int height) implements KernelFunction {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "array_matmul",
          2,
          2,
          "_FUNC_(m, v) - Returns the inner product of v with each row of the matrix m.",
          "SELECT _FUNC_(array(array(1, 2), array(0, 1)), array(3, 4))",
          "[11.0,4.0]",
          Matmul::bind);

  private static Expression bind(Arguments arguments) {
    Expression matrix = arguments.matrix(0);
    Expression vector = arguments.embedding(1);
    int written = matrix instanceof CreateArray ? matrix.children().size() : ANY_SIZE;
    return Call.of(
            arguments.name(),
            new Matmul(Numbers.precision(matrix, vector), written),
            List.of(Numbers.held(matrix, 2), Numbers.held(vector, 1)))
        .rebind();
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    Expression matrix = call.child(0);
    int width = FixedArrayType.sizeOf(((ArrayType) matrix.dataType()).elementType());
    int size = FixedArrayType.sizeOf(call.child(1).dataType());
    if (width != ANY_SIZE && size != ANY_SIZE && width != size) {
      throw Errors.atAnalysis(call.prettyName(), misfit(width, size));
    }
    boolean isWritten =
        (matrix instanceof Cast cast ? cast.child() : matrix) instanceof CreateArray;
    return isWritten && height != ANY_SIZE
        ? this
        : new Matmul(precision, FixedArrayType.sizeOf(matrix.dataType()));
  }

  @Override
  public DataType resultType(Call call) {
    return Numbers.list(precision, height, false);
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return new MatrixProduct(precision, height, kernels);
  }

  @Override
  public String fault(Object[] arguments) {
    ArrayData matrix = (ArrayData) arguments[0];
    if (height != ANY_SIZE && height != matrix.numElements()) {
      return SizeErrors.isNotAsDeclared(height, matrix.numElements());
    }
    return Numbers.raggedness(matrix)
        .orElseGet(
            () ->
                misfit(
                    Numbers.widths(matrix).findFirst().orElseThrow(),
                    ((ArrayData) arguments[1]).numElements()));
  }

  private static String misfit(int width, int size) {
    return "sizes differ (the matrix's rows are %d, the vector is %d)".formatted(width, size);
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
}
