package io.arraylane.function;

import io.arraylane.interop.HigherOrderNode;
import java.util.List;

/**
 * A function whose arguments are one or more lists, then a lambda, then any other values. Its
 * carrier is a {@link LambdaCall}.
 *
 * <p>The row kernel gets a {@link RowLambda} in the lambda's place. A NULL first list makes the
 * result NULL. Any other NULL reaches the kernel, as a fold may start from one.
 */
public interface FunctionWithLambda extends ArraylaneFunction {
  /** How many lists there are, which is also the position of the lambda. */
  default int lists() {
    return 1;
  }

  /**
   * The parameters of the lambda, given how many the user wrote. Spark reports an error if the
   * counts differ. Every argument but the lambda is resolved.
   */
  List<HigherOrderNode.Parameter> parameters(Call call, int written);

  @Override
  default boolean isWorthABatch() {
    return true;
  }
}
