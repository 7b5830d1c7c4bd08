package io.arraylane.type;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Lists, maps and structs seen alike, as types made of other types. */
public final class Nesting {
  private Nesting() {}

  /** A list's element, a map's key and value, or a struct's fields. */
  public static List<DataType> parts(DataType type) {
    if (type instanceof ArrayType list) {
      return List.of(list.elementType());
    } else if (type instanceof MapType map) {
      return List.of(map.keyType(), map.valueType());
    } else if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields()).map(StructField::dataType).toList();
    }
    return List.of();
  }

  public static boolean holdsLists(DataType type) {
    return type.existsRecursively(part -> part instanceof ArrayType);
  }

  /** Whether both are lists, both maps, or both structs of as many fields. */
  public static boolean alike(DataType left, DataType right) {
    return (left instanceof ArrayType && right instanceof ArrayType)
        || (left instanceof MapType && right instanceof MapType)
        || (left instanceof StructType a && right instanceof StructType b && a.size() == b.size());
  }

  /** {@code type} with each of its {@link #parts} replaced, given the part's index. */
  public static DataType mapParts(DataType type, BiFunction<Integer, DataType, DataType> change) {
    if (type instanceof FixedArrayType fixed) {
      return new FixedArrayType(change.apply(0, fixed.elementType()), fixed.size());
    } else if (type instanceof ArrayType list) {
      return new ArrayType(change.apply(0, list.elementType()), list.containsNull());
    } else if (type instanceof MapType map) {
      return new MapType(
          change.apply(0, map.keyType()),
          change.apply(1, map.valueType()),
          map.valueContainsNull());
    } else if (type instanceof StructType struct) {
      StructField[] fields = struct.fields().clone();
      for (int i = 0; i < fields.length; i++) {
        fields[i] = withType(fields[i], change.apply(i, fields[i].dataType()));
      }
      return new StructType(fields);
    }
    return type;
  }

  public static StructField withType(StructField field, DataType type) {
    return new StructField(field.name(), type, field.nullable(), field.metadata());
  }
}
