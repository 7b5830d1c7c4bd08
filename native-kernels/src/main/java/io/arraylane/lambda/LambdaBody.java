package io.arraylane.lambda;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.Workspace;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.io.Serializable;
import java.util.List;

/**
 * An immutable expression over whole vectors. {@code x -> x + a} is {@code Call(add, [Parameter(0),
 * Capture(0)])}. An expression of a batch's rows is a body too, whose parameters are columns.
 */
public sealed interface LambdaBody extends Serializable {
  ValueType type();

  /**
   * Every parameter and capture that the body uses has {@code rows} rows, at least one. The result
   * lasts until the caller releases the workspace's scratch. May throw {@link OversizedBatch}.
   */
  ValueVector evaluate(
      int rows, ValueVector[] parameters, ValueVector[] captures, Workspace workspace);

  /** Whether this body, not a lambda inside it, reads the parameter. */
  default boolean uses(int parameter) {
    return (this instanceof Parameter own && own.index() == parameter)
        || (this instanceof Call call
            && call.arguments().stream().anyMatch(argument -> argument.uses(parameter)));
  }

  /** A value that differs from one invocation to the next. */
  record Parameter(int index, ValueType type) implements LambdaBody {
    @Override
    public ValueVector evaluate(
        int rows, ValueVector[] parameters, ValueVector[] captures, Workspace workspace) {
      return parameters[index];
    }
  }

  /** A value of the row that owns the list. */
  record Capture(int index, ValueType type) implements LambdaBody {
    @Override
    public ValueVector evaluate(
        int rows, ValueVector[] parameters, ValueVector[] captures, Workspace workspace) {
      return captures[index];
    }
  }

  /** A function of other bodies. A nested lambda is a call of a {@link ListLambda}. */
  record Call(BatchFunction function, List<LambdaBody> arguments) implements LambdaBody {
    // Less than this is not worth the search for what the result still needs.
    private static final long WORTH_RELEASING = 128 << 10;

    public Call {
      arguments = List.copyOf(arguments);
    }

    public Call(BatchFunction function, LambdaBody... arguments) {
      this(function, List.of(arguments));
    }

    @Override
    public ValueType type() {
      return function.type();
    }

    @Override
    public ValueVector evaluate(
        int rows, ValueVector[] parameters, ValueVector[] captures, Workspace workspace) {
      Scratch scratch = workspace.scratch();
      int mark = scratch.mark();
      long lentBefore = scratch.lentBytes();
      ValueVector[] values = new ValueVector[arguments.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = arguments.get(i).evaluate(rows, parameters, captures, workspace);
        OversizedBatch.checkBudget(rows, scratch.lentBytes() - lentBefore);
      }
      ValueVector result = function.apply(rows, values, workspace);
      if (scratch.lentBytes() - lentBefore > WORTH_RELEASING) {
        scratch.releaseAllBut(mark, result);
      }
      return result;
    }
  }
}
