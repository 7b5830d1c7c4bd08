package io.arraylane.type;

import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueType;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** The Spark types that the vector core holds. */
public final class Primitives {
  private static final Map<DataType, Primitive> BY_TYPE =
      Map.of(
          DataTypes.BooleanType, Primitive.BOOLEAN,
          DataTypes.ByteType, Primitive.BYTE,
          DataTypes.ShortType, Primitive.SHORT,
          DataTypes.IntegerType, Primitive.INT,
          DataTypes.LongType, Primitive.LONG,
          DataTypes.FloatType, Primitive.FLOAT,
          DataTypes.DoubleType, Primitive.DOUBLE);

  private Primitives() {}

  public static Optional<Primitive> of(DataType type) {
    return Optional.ofNullable(BY_TYPE.get(type));
  }

  /**
   * The core's type for a primitive, for lists of one at any depth, and for BINARY: a list of
   * bytes.
   */
  public static Optional<ValueType> valueType(DataType type) {
    return type instanceof BinaryType
        ? Optional.of(new ValueType(Primitive.BYTE, 1))
        : ofLists(type);
  }

  /** Whether the type is a list of primitives. */
  public static boolean isFlatList(DataType type) {
    return type instanceof ArrayType list && of(list.elementType()).isPresent();
  }

  public static DataType sparkType(Primitive primitive) {
    return BY_TYPE.keySet().stream()
        .filter(type -> BY_TYPE.get(type) == primitive)
        .findFirst()
        .orElseThrow();
  }

  private static Optional<ValueType> ofLists(DataType type) {
    return type instanceof ArrayType list
        ? ofLists(list.elementType()).map(ValueType::list)
        : of(type).map(ValueType::of);
  }
}
