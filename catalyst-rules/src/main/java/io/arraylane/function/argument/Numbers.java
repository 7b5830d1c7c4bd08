package io.arraylane.function.argument;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Primitives;
import io.arraylane.type.Relabel;
import io.arraylane.vector.Primitive;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;

/** The rules for the types of the numbers that vector functions take and give. */
public final class Numbers {
  private Numbers() {}

  /** The type within all levels of list. NULL's own for a bare NULL. */
  public static DataType leaf(DataType type) {
    return type instanceof ArrayType list ? leaf(list.elementType()) : type;
  }

  /** Whether the type is numbers in so many levels of list. NULL may stand for any level. */
  public static boolean areAt(int depth, DataType type) {
    return type instanceof NullType
        || (depth == 0
            ? type instanceof NumericType
            : type instanceof ArrayType list && areAt(depth - 1, list.elementType()));
  }

  public static Primitive precision(Expression left, Expression right) {
    return staysFloat(left, right) || staysFloat(right, left) ? Primitive.FLOAT : Primitive.DOUBLE;
  }

  /** A column of FLOAT is not widened for the sake of integers, nor of a constant of any type. */
  private static boolean staysFloat(Expression value, Expression other) {
    DataType theirs = leaf(other.dataType());
    return leaf(value.dataType()) instanceof FloatType
        && (theirs instanceof FloatType
            || theirs instanceof IntegralType
            || theirs instanceof NullType
            || (other.foldable()
                && (!value.foldable() || !(other.dataType() instanceof ArrayType))));
  }

  /** The value in a type that the core holds, which has neither decimals nor a type for NULL. */
  public static Expression held(Expression value, int depth) {
    if (Primitives.valueType(value.dataType()).isPresent()) {
      return value;
    }
    DataType type = DataTypes.DoubleType;
    for (int level = 0; level < depth; level++) {
      type = new ArrayType(type, true);
    }
    return Relabel.to(value.dataType(), Casts.of(value, type));
  }

  /** A plain list for {@code ANY_SIZE}. */
  public static ArrayType list(Primitive element, int size, boolean containsNull) {
    DataType number = Primitives.sparkType(element);
    return size == ANY_SIZE
        ? new ArrayType(number, containsNull)
        : new FixedArrayType(number, size);
  }

  /**
   * The size that any of the values declares, or {@code ANY_SIZE}. Two that differ are an error.
   */
  public static int commonSize(String function, List<Expression> values) {
    int[] sizes =
        values.stream()
            .mapToInt(value -> FixedArrayType.sizeOf(value.dataType()))
            .filter(size -> size != ANY_SIZE)
            .distinct()
            .toArray();
    if (sizes.length > 1) {
      throw Errors.atAnalysis(function, SizeErrors.differ(sizes[0], sizes[1]));
    }
    return sizes.length == 0 ? ANY_SIZE : sizes[0];
  }

  /** The error for the first two rows of a matrix that differ in size. */
  public static Optional<String> raggedness(ArrayData matrix) {
    int[] sizes = widths(matrix).distinct().limit(2).toArray();
    return sizes.length < 2
        ? Optional.empty()
        : Optional.of("a matrix " + SizeErrors.ragged(sizes[0], sizes[1]));
  }

  public static IntStream widths(ArrayData matrix) {
    return IntStream.range(0, matrix.numElements())
        .filter(row -> !matrix.isNullAt(row))
        .map(row -> matrix.getArray(row).numElements());
  }
}
