package io.arraylane.function.metric;

import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Operand;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;

/** An operation on embeddings, over lists of numbers in any layout. */
public final class EmbeddingBatchFunction extends BatchFunction {
  private static final long serialVersionUID = 1L;

  private final EmbeddingOperation operation;
  private final int requiredSize;
  private final Kernels kernels;

  /** The parameters are those of an {@link EmbeddingCalculator}. */
  public EmbeddingBatchFunction(
      EmbeddingOperation operation, Primitive precision, int requiredSize, Kernels kernels) {
    super(new ValueType(precision, operation.returnsVector() ? 1 : 0));
    this.operation = operation;
    this.requiredSize = requiredSize;
    this.kernels = kernels;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Rows work = workspace.stateOf(this, Rows::new);
    work.begin(rows, arguments, workspace.scratch());
    return type().isList() ? work.embeddings(type()) : work.numbers(type().leaf());
  }

  /** Takes one thread's batches through a calculator, row by row. */
  private static final class Rows {
    private final EmbeddingCalculator calculator;
    private final RowStates states = new RowStates();
    // The constant that each slot holds, so that a query is converted and measured once per task.
    private final ValueVector[] loaded = new ValueVector[2];

    private Scratch scratch;
    // Null for a constant, or for an argument that the operation lacks.
    private SequenceVector left;
    private SequenceVector right;

    Rows(EmbeddingBatchFunction function) {
      calculator =
          new EmbeddingCalculator(
              function.operation, function.type().leaf(), function.requiredSize, function.kernels);
    }

    void begin(int rows, ValueVector[] arguments, Scratch lender) {
      scratch = lender;
      states.begin(rows, lender);
      for (ValueVector argument : arguments) {
        states.inherit(argument);
      }
      calculator.borrowResultFrom(lender);
      left = loadIfConstant(0, arguments[0]);
      right = arguments.length == 2 ? loadIfConstant(1, arguments[1]) : null;
    }

    ValueVector embeddings(ValueType type) {
      VectorBuilder vectors = new VectorBuilder(type);
      vectors.begin(states.rows(), scratch);
      int mark = scratch.mark();
      for (int row = 0; row < states.rows(); row++) {
        if (calculate(row)) {
          FlatVector result = calculator.vector();
          vectors.elements().append(result, 0, result.rows());
          OversizedBatch.check(states.rows(), vectors.totalRows());
        }
        vectors.endRows(1, states.state(row));
        scratch.release(mark);
      }
      return vectors.build();
    }

    ValueVector numbers(Primitive precision) {
      int rows = states.rows();
      double[] out = scratch.doubles(rows);
      int mark = scratch.mark();
      for (int row = 0; row < rows; row++) {
        out[row] = calculate(row) ? calculator.scalar() : 0;
        scratch.release(mark);
      }
      Object values = out;
      if (precision == Primitive.FLOAT) {
        values = scratch.floats(rows);
        Operand.narrow(out, (float[]) values, rows);
      }
      return new FlatVector(precision, values, 0, rows, states.validity());
    }

    /** The lists still to be loaded row by row, or null for a constant. */
    private SequenceVector loadIfConstant(int slot, ValueVector argument) {
      if (!(argument instanceof ConstantVector constant)) {
        loaded[slot] = null;
        calculator.slot(slot).borrowFrom(scratch);
        return (SequenceVector) argument;
      }
      @SuppressWarnings(
          "ReferenceEquality") // Whoever overwrites a constant makes a new view of it.
      boolean isLoaded = loaded[slot] == constant.value();
      if (!isLoaded && constant.state(0) == VALID) {
        calculator.slot(slot).borrowFrom(null);
        load(slot, (SequenceVector) constant.value(), 0);
        loaded[slot] = constant.value();
      }
      return null;
    }

    /** Whether the row has a value. */
    private boolean calculate(int row) {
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
}
