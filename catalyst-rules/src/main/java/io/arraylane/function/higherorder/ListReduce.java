package io.arraylane.function.higherorder;

import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.FunctionWithLambda;
import io.arraylane.function.LambdaCall;
import io.arraylane.function.Lambdas;
import io.arraylane.function.RowKernel;
import io.arraylane.function.RowLambda;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.HigherOrderNode.Parameter;
import io.arraylane.interop.Scala;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Sizes;
import io.arraylane.vector.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.TypeCoercion;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;

/**
 * {@code list_reduce(array(1, 2), (sum, x) -> sum + x)} is 3. As in DuckDB, the running value takes
 * a type that also holds the body's, and an empty list without an initial value is an error.
 *
 * @param isWidened whether the running value has that type already
 */
public record ListReduce(boolean isWidened) implements FunctionWithLambda {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "list_reduce",
          2,
          3,
          "_FUNC_(x, (acc, e) -> body[, initial]) - Folds a list from the left, starting from the initial value or the first element. A third parameter is the index from 0.",
          "SELECT _FUNC_(array(1, 2, 3), (acc, e) -> acc * 10 + e)",
          "123",
          arguments -> Call.of(arguments.name(), new ListReduce(false), lambdaLast(arguments)));

  private static List<Expression> lambdaLast(List<Expression> written) {
    return written.size() == 2 ? written : List.of(written.get(0), written.get(2), written.get(1));
  }

  private static Expression lambda(Call call) {
    return call.children().last();
  }

  private static Optional<Expression> initial(Call call) {
    return call.children().size() == 3 ? Optional.of(call.child(1)) : Optional.empty();
  }

  @Override
  public List<Parameter> parameters(Call call, int written) {
    List<Parameter> rest = FunctionWithLambda.elementAndIndex(call, written - 1);
    DataType running = initial(call).map(Expression::dataType).orElse(rest.get(0).type());
    return Stream.concat(Stream.of(new Parameter(plain(running), true)), rest.stream()).toList();
  }

  /** A step may change a list's size, or bring in a NULL. */
  private static DataType plain(DataType type) {
    return Sizes.erase(type).asNullable();
  }

  @Override
  public DataType resultType(Call call) {
    return lambda(call) instanceof LambdaFunction lambda && lambda.resolved()
        ? Lambdas.variables(lambda).get(0).dataType()
        : DataTypes.NullType;
  }

  @Override
  public Optional<Call> coerced(LambdaCall call) {
    DataType running = resultType(call);
    DataType body = plain(call.lambda().dataType());
    if (body.equals(running)) {
      return Optional.empty();
    }
    DataType wider =
        Scala.optional(TypeCoercion.findWiderTypeForTwo(running, body))
            .orElseThrow(
                () ->
                    Errors.atAnalysis(
                        call.prettyName(),
                        "the lambda gives %s, but the running value is %s"
                            .formatted(body.simpleString(), running.simpleString())));
    if (isWidened || wider.equals(running)) {
      return Optional.of(call.withBodyAs(running));
    }
    // Each step would add digits to a decimal, so it gets them all at once.
    return Optional.of(
        widened(
            call,
            wider instanceof DecimalType decimal
                ? new DecimalType(DecimalType.MAX_PRECISION(), decimal.scale())
                : wider));
  }

  private static Call widened(LambdaCall call, DataType type) {
    List<Expression> arguments = new ArrayList<>(call.childList());
    boolean hasInitial = initial(call).isPresent();
    int source = hasInitial ? 1 : 0;
    arguments.set(
        source, Casts.of(arguments.get(source), hasInitial ? type : new ArrayType(type, true)));
    arguments.set(call.lambdaPosition(), Lambdas.retyped(call.lambda(), hasInitial ? 1 : 2, type));
    return Call.of(call.prettyName(), new ListReduce(true), arguments);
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
    return arguments -> {
      ArrayData list = (ArrayData) arguments[0];
      RowLambda lambda = (RowLambda) arguments[arguments.length - 1];
      boolean hasInitial = arguments.length == 3;
      if (!hasInitial && list.numElements() == 0) {
        throw call.failure("the list is empty. Give an initial value as the third argument");
      }
      Object running = hasInitial ? arguments[1] : lambda.setElement(1, list, 0);
      for (int i = hasInitial ? 0 : 1; i < list.numElements(); i++) {
        lambda.set(0, running);
        lambda.setElement(1, list, i);
        running = lambda.evaluate();
      }
      return running;
    };
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return Verdict.taken(
        LambdaForms.fold(
            call.child(0), initial(call), (LambdaFunction) lambda(call), Optional.empty(), type));
  }
}
