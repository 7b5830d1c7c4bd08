package io.arraylane.lambda;

import io.arraylane.eval.BatchFunction;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.util.List;

/**
 * An expression over whole vectors. {@code x -> x + a} is {@code Call(add, [Parameter(0),
 * Capture(0)])}. An expression of a batch's rows is a body too, whose parameters are columns.
 */
public sealed interface LambdaBody {
  ValueType type();

  /** Every parameter and capture that the body uses has {@code rows} rows, at least one. */
  ValueVector evaluate(int rows, ValueVector[] parameters, ValueVector[] captures);

  /** Whether this body, not a lambda inside it, reads the parameter. */
  default boolean uses(int parameter) {
    return (this instanceof Parameter own && own.index() == parameter)
        || (this instanceof Call call
            && call.arguments().stream().anyMatch(argument -> argument.uses(parameter)));
  }

  /** A value that differs from one invocation to the next. */
  record Parameter(int index, ValueType type) implements LambdaBody {
    @Override
    public ValueVector evaluate(int rows, ValueVector[] parameters, ValueVector[] captures) {
      return parameters[index];
    }
  }

  /** A value of the row that owns the list. */
  record Capture(int index, ValueType type) implements LambdaBody {
    @Override
    public ValueVector evaluate(int rows, ValueVector[] parameters, ValueVector[] captures) {
      return captures[index];
    }
  }

  /** A call. A nested lambda is a call of {@link ListTransformFunction}. */
  record Call(BatchFunction function, List<LambdaBody> arguments) implements LambdaBody {
    public Call(BatchFunction function, LambdaBody... arguments) {
      this(function, List.of(arguments));
    }

    @Override
    public ValueType type() {
      return function.type();
    }

    @Override
    public ValueVector evaluate(int rows, ValueVector[] parameters, ValueVector[] captures) {
      ValueVector[] values = new ValueVector[arguments.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = arguments.get(i).evaluate(rows, parameters, captures);
      }
      return function.apply(rows, values);
    }
  }
}
