package io.arraylane.vector;

import java.lang.reflect.Array;

/** Row r is {@code values[offset + r]}, in the Java array that {@code type} names. */
public record FlatVector(Primitive type, Object values, int offset, int rows, Validity validity)
    implements ValueVector {
  public FlatVector {
    if (offset < 0 || rows < 0 || rows > Array.getLength(values) - offset) {
      throw new IllegalArgumentException(
          "%d values cannot hold %d rows from %d".formatted(Array.getLength(values), rows, offset));
    }
  }

  public static FlatVector of(Primitive type, Object values) {
    return new FlatVector(type, values, 0, Array.getLength(values), Validity.ALL_VALID);
  }

  @Override
  public byte state(int row) {
    return validity.state(row);
  }

  @Override
  public FlatVector slice(int from, int count) {
    return new FlatVector(type, values, offset + from, count, validity.slice(from));
  }

  public FlatVector withValidity(Validity replacement) {
    return new FlatVector(type, values, offset, rows, replacement);
  }

  /** The value as Java's cast gives it. */
  public long longAt(int row) {
    return switch (type) {
      case BOOLEAN, BYTE -> ((byte[]) values)[offset + row];
      case SHORT -> ((short[]) values)[offset + row];
      case INT -> ((int[]) values)[offset + row];
      case LONG -> ((long[]) values)[offset + row];
      case FLOAT, DOUBLE -> (long) doubleAt(row);
    };
  }

  /** The value as Java's cast gives it. */
  public double doubleAt(int row) {
    return switch (type) {
      case FLOAT -> ((float[]) values)[offset + row];
      case DOUBLE -> ((double[]) values)[offset + row];
      default -> (double) longAt(row);
    };
  }
}
