package io.arraylane.type;

import io.arraylane.vector.Primitive;
import java.util.Map;
import java.util.Optional;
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
}
