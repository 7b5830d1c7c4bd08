package io.arraylane.type;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.interop.Errors;
import java.math.BigInteger;
import java.util.Objects;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.json4s.JObject;

/**
 * ARRAY(N): a list type whose rows claim to hold exactly {@link #size} elements.
 *
 * <p>Its elements may always be NULL, at every depth. Two arrays of one element type and size are
 * therefore equal, which is what makes Spark keep N under CASE and coalesce. The forms that other
 * programs parse (JSON, DDL and the catalog string) are those of a plain list.
 */
public final class FixedArrayType extends ArrayType {
  private static final long serialVersionUID = 1L;

  public static final int MAX_SIZE = 100_000;
  public static final int MAX_ELEMENTS = 1 << 24;
  public static final int MAX_DEPTH = 32;

  private final int size;

  /** For a size that is known to be within the limits; otherwise use {@link #of}. */
  public FixedArrayType(DataType elementType, int size) {
    super(elementType.asNullable(), true);
    this.size = size;
  }

  /** {@code element[size]}, or an analysis error beyond the limits. */
  public static FixedArrayType of(DataType element, int size) {
    return checked(element, BigInteger.valueOf(size));
  }

  /** As {@link #of}, for a size as the user wrote it. */
  public static FixedArrayType checked(DataType element, BigInteger size) {
    if (size.signum() <= 0 || size.compareTo(BigInteger.valueOf(MAX_SIZE)) > 0) {
      throw Errors.atAnalysis(
          "%s[%s]".formatted(Sizes.describe(element), size),
          "the size of an array must be from 1 to " + MAX_SIZE);
    }
    FixedArrayType type = new FixedArrayType(element, size.intValue());
    Sizes.requireWithinLimits(type);
    return type;
  }

  /** N, or {@code ANY_SIZE} for any other type. */
  public static int sizeOf(DataType type) {
    return type instanceof FixedArrayType fixed ? fixed.size : ANY_SIZE;
  }

  public int size() {
    return size;
  }

  @Override
  public ArrayType asNullable() {
    return this;
  }

  /** What {@code printSchema} shows. */
  @Override
  public String typeName() {
    return "array[" + size + "]";
  }

  @Override
  public String simpleString() {
    return elementType().simpleString() + "[" + size + "]";
  }

  @Override
  public String toString() {
    return "FixedArrayType(%s,%d)".formatted(elementType(), size);
  }

  @Override
  public JObject jsonValue() {
    return new ArrayType(elementType(), true).jsonValue();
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
    return Objects.hash(elementType(), size);
  }
}
