package io.arraylane.function;

import io.arraylane.interop.HigherOrderNode;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;

/**
 * A function whose arguments are one or more lists, then any other values, then a lambda. Its
 * carrier is a {@link LambdaCall}.
 *
 * <p>The row kernel gets a {@link RowLambda} in the lambda's place. A NULL first list makes the
 * result NULL. Any other NULL reaches the kernel, as a fold may start from one.
 */
public interface FunctionWithLambda extends ArraylaneFunction {
  /** How many lists there are. */
  default int lists() {
    return 1;
  }

  /**
   * The parameters of the lambda, given how many the user wrote. Spark reports an error if the
   * counts differ. Every argument but the lambda is resolved.
   */
  List<HigherOrderNode.Parameter> parameters(Call call, int written);

  /** An element of the first list and, if two parameters were written, its index. */
  static List<HigherOrderNode.Parameter> elementAndIndex(Call call, int written) {
    ArrayType list = (ArrayType) call.child(0).dataType();
    return List.of(
            new HigherOrderNode.Parameter(list.elementType(), list.containsNull()),
            new HigherOrderNode.Parameter(DataTypes.IntegerType, false))
        .subList(0, written == 2 ? 2 : 1);
  }

  /**
   * The call with its arguments cast, if the type of the lambda's body is not yet the right one.
   * Until there is nothing to change, the call is not resolved, so nothing relies on its type.
   */
  default Optional<Call> coerced(LambdaCall call) {
    return Optional.empty();
  }

  @Override
  default boolean isWorthABatch() {
    return true;
  }
}
