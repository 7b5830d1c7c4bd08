package io.arraylane.type;

import java.util.Objects;
import java.util.OptionalInt;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/** ARRAY(N): a list type whose rows claim to hold exactly {@link #size} elements. */
public final class FixedArrayType extends ArrayType {
  private static final long serialVersionUID = 1L;

  public static final int MAX_SIZE = 100_000;

  private final int size;

  public FixedArrayType(DataType elementType, boolean containsNull, int size) {
    super(elementType, containsNull);
    this.size = size;
  }

  /** N, or nothing for any other type. */
  public static OptionalInt sizeOf(DataType type) {
    return type instanceof FixedArrayType fixed ? OptionalInt.of(fixed.size) : OptionalInt.empty();
  }

  public int size() {
    return size;
  }

  @Override
  public ArrayType asNullable() {
    return new FixedArrayType(elementType().asNullable(), true, size);
  }

  @Override
  public String simpleString() {
    return elementType().simpleString() + "[" + size + "]";
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof FixedArrayType;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof FixedArrayType fixed && size == fixed.size && super.equals(other);
  }

  @Override
  public int hashCode() {
    return Objects.hash(elementType(), containsNull(), size);
  }
}
