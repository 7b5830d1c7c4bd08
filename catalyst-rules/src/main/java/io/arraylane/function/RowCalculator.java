package io.arraylane.function;

import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.types.ArrayType;

/** Runs a vector function on Spark's arrays, for generated and interpreted code alike. */
public final class RowCalculator {
  private final EmbeddingFunction function;
  private final EmbeddingCalculator calculator;
  private final Argument left;
  private final Argument right;

  private final class Argument {
    private final int index;
    private final ElementReader reader;
    private final boolean constant;
    private boolean loaded;

    Argument(int index) {
      Expression source = function.child(index);
      this.index = index;
      reader =
          new ElementReader(
              source.dataType() instanceof ArrayType list ? list.elementType() : source.dataType());
      constant = source instanceof Literal || source instanceof ScalarSubquery;
    }

    void load(ArrayData array) {
      if (!loaded) {
        reader.readInto(array, calculator.slot(index));
        loaded = constant;
      }
    }
  }

  RowCalculator(EmbeddingFunction function, EmbeddingCalculator calculator) {
    this.function = function;
    this.calculator = calculator;
    left = new Argument(0);
    right = function.operator().arity() == 2 ? new Argument(1) : null;
  }

  /** Whether the result is other than NULL. A function of one argument ignores the second. */
  public boolean calculate(ArrayData first, ArrayData second) {
    left.load(first);
    if (right != null) {
      right.load(second);
    }
    byte state = calculator.calculate();
    if (state == Validity.FAILED) {
      throw function.wrongSize(calculator.slot(0).size(), calculator.slot(1).size());
    }
    return state == Validity.VALID;
  }

  public double scalar() {
    return calculator.scalar();
  }

  public ArrayData vector() {
    return ElementReader.toUnsafeArray(calculator.vector());
  }

  Object evaluate(InternalRow row) {
    ArrayData first = (ArrayData) function.child(0).eval(row);
    ArrayData second =
        first == null || right == null ? first : (ArrayData) function.child(1).eval(row);
    if (second == null || !calculate(first, second)) {
      return null;
    }
    if (function.operator().returnsVector()) {
      return vector();
    }
    return function.precision() == Primitive.FLOAT ? (Object) (float) scalar() : (Object) scalar();
  }
}
