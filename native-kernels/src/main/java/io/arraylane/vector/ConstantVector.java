package io.arraylane.vector;

/** Every row is the one row of {@code value}, which is not itself constant. */
public record ConstantVector(ValueVector value, int rows) implements ValueVector {
  public ConstantVector {
    if (value.rows() != 1 || value instanceof ConstantVector) {
      throw new IllegalArgumentException("A constant repeats a single plain row");
    }
  }

  /** Repeats one row of {@code source}, sharing memory. */
  public static ConstantVector repeat(ValueVector source, int row, int rows) {
    return new ConstantVector(
        source instanceof ConstantVector constant ? constant.value : source.slice(row, 1), rows);
  }

  @Override
  public byte state(int row) {
    return value.state(0);
  }

  @Override
  public ConstantVector slice(int from, int count) {
    return new ConstantVector(value, count);
  }
}
