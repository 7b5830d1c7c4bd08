package io.arraylane.function.embedding;

import io.arraylane.function.Call;
import io.arraylane.function.RowKernel;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.EmbeddingSlot;
import io.arraylane.function.value.ElementReader;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.ScalarSubquery;

/** Loads Spark's arrays into the calculator that batches use too, so both give the same bits. */
final class EmbeddingRowKernel implements RowKernel {
  private final Call call;
  private final EmbeddingFunction function;
  private final EmbeddingCalculator calculator;
  private final boolean returnsVector;
  private final Argument left;
  // Null for a function of one argument.
  private final Argument right;

  /** A constant is loaded, and so converted and measured, only once. */
  private static final class Argument {
    private final ElementReader reader;
    private final EmbeddingSlot slot;
    private final boolean constant;
    private boolean loaded;

    Argument(Expression source, EmbeddingSlot slot) {
      this.slot = slot;
      reader = new ElementReader(Numbers.leaf(source.dataType()));
      constant = source instanceof Literal || source instanceof ScalarSubquery;
    }

    void load(Object array, Scratch scratch) {
      if (!loaded) {
        reader.readInto((ArrayData) array, slot, constant ? null : scratch);
        loaded = constant;
      }
    }
  }

  EmbeddingRowKernel(Call call, EmbeddingFunction function, EmbeddingCalculator calculator) {
    this.call = call;
    this.function = function;
    this.calculator = calculator;
    returnsVector = function.operation().returnsVector();
    left = new Argument(call.child(0), calculator.slot(0));
    right = call.children().size() == 2 ? new Argument(call.child(1), calculator.slot(1)) : null;
  }

  // Kept small, so that the JIT can inline it and allocate neither the array nor the boxed result.
  @Override
  public Object compute(Object[] arguments) {
    if (returnsVector) {
      return embedding(arguments[0], arguments[arguments.length - 1]);
    } else if (!hasNumber(arguments[0], arguments[arguments.length - 1])) {
      return null;
    } else if (function.precision() == Primitive.FLOAT) {
      return (float) calculator.scalar();
    }
    return calculator.scalar();
  }

  private boolean hasNumber(Object first, Object second) {
    Scratch scratch = Scratch.ofThread();
    int mark = scratch.mark();
    try {
      return calculate(first, second, scratch);
    } finally {
      scratch.release(mark);
    }
  }

  private ArrayData embedding(Object first, Object second) {
    Scratch scratch = Scratch.ofThread();
    int mark = scratch.mark();
    try {
      calculator.borrowResultFrom(scratch);
      return calculate(first, second, scratch)
          ? ElementReader.toUnsafeArray(calculator.vector())
          : null;
    } finally {
      scratch.release(mark);
    }
  }

  /** Whether the result is other than NULL. */
  private boolean calculate(Object first, Object second, Scratch scratch) {
    left.load(first, scratch);
    if (right != null) {
      right.load(second, scratch);
    }
    byte state = calculator.calculate();
    if (state == Validity.FAILED) {
      throw function.wrongSize(call, calculator.size(0), calculator.size(1));
    }
    return state == Validity.VALID;
  }
}
