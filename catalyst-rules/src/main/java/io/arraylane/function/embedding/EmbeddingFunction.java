package io.arraylane.function.embedding;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.RowKernel;
import io.arraylane.function.Scoring;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.metric.BitDistance;
import io.arraylane.function.metric.EmbeddingBatchFunction;
import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.EmbeddingOperation;
import io.arraylane.function.metric.Metric;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * {@code array_distance(array(0, 0), array(3, 4))} is 5.0: a function of whole embeddings, whose
 * arithmetic is an {@link EmbeddingOperation}.
 *
 * @param precision fixed when the call is bound, so that no later folding changes the result's type
 * @param requiredSize the size that every argument must have, or {@code ANY_SIZE}
 */
public record EmbeddingFunction(EmbeddingOperation operation, Primitive precision, int requiredSize)
    implements ArraylaneFunction {

  /**
   * @param returns completes "Returns ..."
   * @param example the arguments of a call
   * @param result what {@code spark-sql} prints for that call
   */
  public static FunctionDefinition define(
      String name, EmbeddingOperation operation, String returns, String example, String result) {
    return define(
        name, operation, returns, example, result, arguments -> bind(operation, arguments));
  }

  /** For a distance between bits, which come as BINARY or as lists of bytes. */
  public static FunctionDefinition defineOnBits(
      String name, BitDistance distance, String returns, String example, String result) {
    return define(
        name,
        distance,
        returns,
        example,
        result,
        arguments ->
            bind(
                distance,
                Primitive.DOUBLE,
                arguments.name(),
                List.of(BytesOf.argument(arguments, 0), BytesOf.argument(arguments, 1))));
  }

  /** For a score of two lists of embeddings. */
  public static FunctionDefinition defineOnMatrices(
      String name, Metric metric, String returns, String example, String result) {
    return define(
        name,
        metric,
        returns,
        example,
        result,
        arguments ->
            bind(
                metric,
                Numbers.precision(arguments.matrix(0), arguments.matrix(1)),
                arguments.name(),
                List.of(RowsOf.argument(arguments, 0), RowsOf.argument(arguments, 1))));
  }

  private static FunctionDefinition define(
      String name,
      EmbeddingOperation operation,
      String returns,
      String example,
      String result,
      Function<Arguments, Expression> binder) {
    return new FunctionDefinition(
        name,
        operation.arity(),
        operation.arity(),
        "_FUNC_(%s) - Returns %s.".formatted(operation.arity() == 1 ? "x" : "a, b", returns),
        "SELECT _FUNC_(%s)".formatted(example),
        result,
        binder);
  }

  private static Call bind(EmbeddingOperation operation, Arguments arguments) {
    Primitive precision =
        Numbers.precision(arguments.embedding(0), arguments.embedding(arguments.size() - 1));
    return bind(operation, precision, arguments.name(), arguments);
  }

  private static Call bind(
      EmbeddingOperation operation, Primitive precision, String name, List<Expression> arguments) {
    return Call.of(name, new EmbeddingFunction(operation, precision, ANY_SIZE), arguments).rebind();
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    int size = Numbers.commonSize(call.prettyName(), call.childList());
    int only = operation.requiredSize();
    if (only != ANY_SIZE && size != ANY_SIZE && size != only) {
      throw Errors.atAnalysis(call.prettyName(), SizeErrors.isNot(only, size));
    }
    return new EmbeddingFunction(operation, precision, only == ANY_SIZE ? size : only);
  }

  @Override
  public DataType resultType(Call call) {
    return operation.returnsVector()
        ? Numbers.list(precision, requiredSize, false)
        : Primitives.sparkType(precision);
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
  public RowKernel rowKernel(Call call, Kernels kernels) {
    return new EmbeddingRowKernel(call, this, newCalculator(kernels));
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return Verdict.taken(
        BatchForm.kernel(
            () -> new EmbeddingBatchFunction(operation, precision, requiredSize, kernels),
            call.childList().stream().map(EmbeddingFunction::withoutDecimals).toList()));
  }

  /** Batches hold no decimals, but a query that is typed as {@code array(0.1, 0.2)} does. */
  private static Expression withoutDecimals(Expression embedding) {
    return Numbers.leaf(embedding.dataType()) instanceof DecimalType && embedding.foldable()
        ? Casts.of(embedding, new ArrayType(DataTypes.DoubleType, true))
        : embedding;
  }

  @Override
  public Optional<Scoring> scoring(Call call) {
    return operation instanceof Metric metric
        ? Optional.of(
            new Scoring(
                metric,
                requiredSize,
                this::newCalculator,
                (left, right) -> wrongSize(call, left, right)))
        : Optional.empty();
  }

  /** The error for a row with these sizes. A function of one argument gives its size twice. */
  RuntimeException wrongSize(Call call, int left, int right) {
    if (left != right) {
      return call.failure(SizeErrors.differ(left, right));
    }
    return call.failure(
        operation.requiredSize() == ANY_SIZE
            ? SizeErrors.isNotAsDeclared(requiredSize, left)
            : SizeErrors.isNot(requiredSize, left));
  }

  private EmbeddingCalculator newCalculator(Kernels kernels) {
    return new EmbeddingCalculator(operation, precision, requiredSize, kernels);
  }
}
