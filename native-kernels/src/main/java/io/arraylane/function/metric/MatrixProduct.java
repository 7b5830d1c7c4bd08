package io.arraylane.function.metric;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Tiles;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;

/** A matrix times an embedding: the inner product with each of its rows. */
public final class MatrixProduct extends BatchFunction {
  private static final long serialVersionUID = 1L;
  private static final Metric PRODUCT = new InnerProduct(false);

  private final int requiredHeight;
  private final Kernels kernels;

  /** {@code requiredHeight} may be {@code ANY_SIZE}. */
  public MatrixProduct(Primitive precision, int requiredHeight, Kernels kernels) {
    super(new ValueType(precision, 1));
    this.requiredHeight = requiredHeight;
    this.kernels = kernels;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    return workspace.stateOf(this, Products::new).of(rows, arguments, workspace);
  }

  private static final class Products {
    private final ValueType type;
    private final int requiredHeight;
    private final Tiles tiles;
    private final EmbeddingSlot ofMatrix;
    private final EmbeddingSlot ofEmbedding;
    // The rows that wait for a tile: where their elements are, and where their results go.
    private final int[] starts = new int[Tiles.ROWS];
    private final int[] places = new int[Tiles.ROWS];
    private int waiting;
    private ValueVector constant;
    private Matrix matrix;
    // Null unless the matrix is a constant that FLOAT can hold.
    private TiledMatrix tiled;
    private FlatVector elements;
    private Object out;

    Products(MatrixProduct function) {
      type = function.type();
      requiredHeight = function.requiredHeight;
      tiles = function.kernels.tiles();
      ofMatrix = new EmbeddingSlot(type.leaf(), function.kernels);
      ofEmbedding = new EmbeddingSlot(type.leaf(), function.kernels);
    }

    ValueVector of(int rows, ValueVector[] arguments, Workspace workspace) {
      Scratch scratch = workspace.scratch();
      RowStates states = RowStates.of(rows, scratch, arguments);
      SequenceVector embeddings = (SequenceVector) Gather.expand(arguments[1], scratch);
      elements = (FlatVector) embeddings.elements();
      SequenceVector matrices = loadIfConstant(arguments[0]);
      int[] offsets = scratch.ints(rows + 1);
      long total = 0;
      for (int row = 0; row < rows; row++) {
        offsets[row] = (int) total;
        total += !states.isValid(row) ? 0 : matrices == null ? matrix.height() : matrices.size(row);
      }
      OversizedBatch.check(rows, total);
      offsets[rows] = (int) total;
      out = scratch.array(type.leaf(), offsets[rows]);
      waiting = 0;
      for (int row = 0; row < rows; row++) {
        if (states.isValid(row)) {
          matrix = matrices == null ? matrix : Matrix.at(matrices, row);
          states.mark(row, multiply(embeddings.start(row), embeddings.size(row), offsets[row]));
          workspace.checkCancelled();
        }
      }
      flush();
      FlatVector values = new FlatVector(type.leaf(), out, 0, offsets[rows], Validity.ALL_VALID);
      return new ListVector(values, offsets, 0, rows, states.validity());
    }

    /** The matrices still to be looked at row by row, or null for a constant. */
    @SuppressWarnings("ReferenceEquality") // Whoever overwrites a constant makes a new view of it.
    private SequenceVector loadIfConstant(ValueVector argument) {
      if (!(argument instanceof ConstantVector same)) {
        constant = null;
        tiled = null;
        return (SequenceVector) argument;
      }
      if (constant != same.value() && same.state(0) == Validity.VALID) {
        constant = same.value();
        matrix = Matrix.at((SequenceVector) constant, 0);
        tiled = matrix.state() == Validity.VALID && matrix.width() > 0 ? tile() : null;
      }
      return null;
    }

    private TiledMatrix tile() {
      TiledMatrix result = new TiledMatrix(matrix.height(), matrix.width(), tiles);
      for (int row = 0; row < matrix.height(); row++) {
        ofMatrix.load(matrix.elements(), matrix.start(row), matrix.width());
        if (ofMatrix.narrowestWith(ofMatrix) != Primitive.FLOAT) {
          return null;
        }
        result.addRow(ofMatrix.floats, ofMatrix.floatsFrom);
      }
      return result;
    }

    /** Returns the row's state. */
    private byte multiply(int start, int size, int place) {
      if (matrix.state() == Validity.FAILED
          || (matrix.width() >= 0 && matrix.width() != size)
          || (requiredHeight != ANY_SIZE && matrix.height() != requiredHeight)) {
        return Validity.FAILED;
      } else if (matrix.state() == Validity.NULL || !elements.validity().isValid(start, size)) {
        return Validity.NULL;
      } else if (tiled == null || elements.type() != Primitive.FLOAT) {
        ofEmbedding.load(elements, start, size);
        for (int k = 0; k < matrix.height(); k++) {
          set(place + k, productWithRow(k));
        }
      } else {
        starts[waiting] = elements.offset() + start;
        places[waiting++] = place;
        if (waiting == Tiles.ROWS) {
          flush();
        }
      }
      return Validity.VALID;
    }

    private void flush() {
      double[][] sums =
          waiting == 0 ? null : tiled.times((float[]) elements.values(), starts, waiting);
      for (int r = 0; r < waiting; r++) {
        ofEmbedding.load(Primitive.FLOAT, elements.values(), starts[r], matrix.width());
        for (int k = 0; k < matrix.height(); k++) {
          set(places[r] + k, FloatGeometry.isTrusted(sums[r][k]) ? sums[r][k] : productWithRow(k));
        }
      }
      waiting = 0;
    }

    private double productWithRow(int row) {
      ofMatrix.load(matrix.elements(), matrix.start(row), matrix.width());
      return PRODUCT.of(ofMatrix.narrowestWith(ofEmbedding), ofMatrix, ofEmbedding);
    }

    private void set(int place, double value) {
      if (out instanceof float[] floats) {
        floats[place] = (float) value;
      } else {
        ((double[]) out)[place] = value;
      }
    }
  }
}
