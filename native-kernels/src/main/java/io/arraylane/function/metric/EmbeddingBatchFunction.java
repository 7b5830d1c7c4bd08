package io.arraylane.function.metric;

import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.vector.Buffer;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;

/** A vector function over lists of numbers, in any layout. */
public final class EmbeddingBatchFunction extends BatchFunction {
  private final EmbeddingCalculator calculator;
  private final RowStates states = new RowStates();
  private final Buffer scalars = new Buffer();
  private final Buffer floats = new Buffer();
  private final VectorBuilder vectors;
  // The constant that each slot holds, so that a query is converted and measured once per task.
  private final ValueVector[] loaded = new ValueVector[2];

  public EmbeddingBatchFunction(EmbeddingCalculator calculator) {
    super(new ValueType(calculator.precision(), calculator.operator().returnsVector() ? 1 : 0));
    this.calculator = calculator;
    vectors = new VectorBuilder(type());
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    states.begin(rows, arguments);
    SequenceVector left = loadIfConstant(0, arguments[0]);
    SequenceVector right = arguments.length == 2 ? loadIfConstant(1, arguments[1]) : null;
    if (type().isList()) {
      vectors.clear();
      for (int row = 0; row < rows; row++) {
        if (calculate(left, right, row)) {
          FlatVector result = calculator.vector();
          vectors.elements().append(result, 0, result.rows());
          OversizedBatch.check(rows, vectors.totalRows());
        }
        vectors.endRows(1, states.state(row));
      }
      return vectors.build();
    }
    double[] out = scalars.doubles(rows);
    for (int row = 0; row < rows; row++) {
      out[row] = calculate(left, right, row) ? calculator.scalar() : 0;
    }
    Object values = out;
    if (type().leaf() == Primitive.FLOAT) {
      values = floats.floats(rows);
      Operand.narrow(out, (float[]) values, rows);
    }
    return new FlatVector(type().leaf(), values, 0, rows, states.validity());
  }

  /** The lists still to be loaded row by row, or null for a constant. */
  private SequenceVector loadIfConstant(int slot, ValueVector argument) {
    if (!(argument instanceof ConstantVector constant)) {
      loaded[slot] = null;
      return (SequenceVector) argument;
    }
    @SuppressWarnings("ReferenceEquality") // Whoever overwrites a constant makes a new view of it.
    boolean isLoaded = loaded[slot] == constant.value();
    if (!isLoaded && constant.state(0) == VALID) {
      load(slot, (SequenceVector) constant.value(), 0);
      loaded[slot] = constant.value();
    }
    return null;
  }

  private boolean calculate(SequenceVector left, SequenceVector right, int row) {
    if (!states.isValid(row)) {
      return false;
    }
    if (left != null) {
      load(0, left, row);
    }
    if (right != null) {
      load(1, right, row);
    }
    byte state = calculator.calculate();
    states.mark(row, state);
    return state == VALID;
  }

  private void load(int slot, SequenceVector lists, int row) {
    calculator.slot(slot).load((FlatVector) lists.elements(), lists.start(row), lists.size(row));
  }
}
