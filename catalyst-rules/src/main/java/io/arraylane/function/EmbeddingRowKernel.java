package io.arraylane.function;

import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.EmbeddingSlot;
import io.arraylane.vector.Primitive;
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
      reader = new ElementReader(EmbeddingFunction.elementType(source));
      constant = source instanceof Literal || source instanceof ScalarSubquery;
    }

    void load(Object array) {
      if (!loaded) {
        reader.readInto((ArrayData) array, slot);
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
    if (!calculate(arguments[0], arguments[arguments.length - 1])) {
      return null;
    } else if (returnsVector) {
      return ElementReader.toUnsafeArray(calculator.vector());
    } else if (function.precision() == Primitive.FLOAT) {
      return (float) calculator.scalar();
    }
    return calculator.scalar();
  }

  /** Whether the result is other than NULL. */
  private boolean calculate(Object first, Object second) {
    left.load(first);
    if (right != null) {
      right.load(second);
    }
    byte state = calculator.calculate();
    if (state == Validity.FAILED) {
      throw function.wrongSize(call, calculator.slot(0).size(), calculator.slot(1).size());
    }
    return state == Validity.VALID;
  }
}
