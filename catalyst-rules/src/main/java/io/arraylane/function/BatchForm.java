package io.arraylane.function;

import io.arraylane.eval.BatchFunction;
import io.arraylane.lambda.LambdaBody;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;

/**
 * How to compute one expression a batch at a time. It only describes the step: the planner finds
 * the forms of the arguments, and joins them all into one tree of batch functions.
 */
public sealed interface BatchForm {
  /** The value of another expression: an argument, or a simpler spelling of this one. */
  record Value(Expression expression) implements BatchForm {}

  /**
   * A batch function of the arguments.
   *
   * @param isConditional whether, by row, the first argument decides if the others are evaluated
   */
  record Kernel(Supplier<BatchFunction> function, List<BatchForm> arguments, boolean isConditional)
      implements BatchForm {}

  /**
   * A function of a lambda. It takes the lists, what the lambda captures, and then the others.
   *
   * @param others evaluated, by row, only where the first list is not NULL
   * @param needsManyRows whether it is slower than Spark for a batch of one
   */
  record Lambda(
      List<BatchForm> lists,
      LambdaFunction lambda,
      List<BatchForm> others,
      Maker maker,
      boolean needsManyRows)
      implements BatchForm {}

  /** Makes the function of a {@link Lambda}, once its body has been lowered. */
  interface Maker {
    BatchFunction make(int captureCount, LambdaBody body);
  }

  static Verdict<BatchForm> notVectorised(Expression node) {
    return Verdict.declined(node.prettyName() + " is not vectorised");
  }

  static BatchForm kernel(Supplier<BatchFunction> function, List<Expression> arguments) {
    return new Kernel(function, values(arguments), false);
  }

  static List<BatchForm> values(List<Expression> expressions) {
    return expressions.stream().<BatchForm>map(Value::new).toList();
  }
}
