package io.arraylane.parquet.decode;

import io.arraylane.vector.Primitive;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/**
 * How a file stores a top-level list. An entry's definition level is {@code valueLevel} for a
 * value, {@code emptyLevel} for an empty row, lower for a NULL row, and between the two for a NULL
 * element.
 */
public record ListLayout(ColumnPath path, Primitive type, int emptyLevel, int valueLevel) {

  /** Nothing unless {@code field} is a list whose elements are {@code type} without widening. */
  static Optional<ListLayout> of(Type field, Primitive type) {
    List<Type> nesting = nesting(field);
    if (nesting.isEmpty() || !holds(nesting.get(nesting.size() - 1).asPrimitiveType(), type)) {
      return Optional.empty();
    }
    return Optional.of(
        new ListLayout(
            ColumnPath.get(nesting.stream().map(Type::getName).toArray(String[]::new)),
            type,
            field.isRepetition(Repetition.OPTIONAL) ? 1 : 0,
            (int)
                nesting.stream().filter(each -> !each.isRepetition(Repetition.REQUIRED)).count()));
  }

  /** The bytes of one PLAIN value. Parquet stores the small integers as INT32. */
  int storedBytes() {
    return Math.max(Integer.BYTES, type.bytes());
  }

  /** The one, two or three levels from a list down to its primitive, or none for another layout. */
  private static List<Type> nesting(Type field) {
    if (field.isRepetition(Repetition.REPEATED)) {
      return field.isPrimitive() ? List.of(field) : List.of();
    }
    if (field.isPrimitive()
        || !LogicalTypeAnnotation.listType().equals(field.getLogicalTypeAnnotation())
        || field.asGroupType().getFieldCount() != 1
        || !field.asGroupType().getType(0).isRepetition(Repetition.REPEATED)) {
      return List.of();
    }
    Type repeated = field.asGroupType().getType(0);
    if (repeated.isPrimitive()) {
      return List.of(field, repeated);
    }
    GroupType group = repeated.asGroupType();
    // By the format's rules for old files, a group under these names is itself the element.
    if (group.getFieldCount() != 1
        || group.getName().equals("array")
        || group.getName().equals(field.getName() + "_tuple")) {
      return List.of();
    }
    Type element = group.getType(0);
    return element.isPrimitive() && !element.isRepetition(Repetition.REPEATED)
        ? List.of(field, repeated, element)
        : List.of();
  }

  private static boolean holds(PrimitiveType stored, Primitive type) {
    PrimitiveTypeName expected =
        switch (type) {
          case BOOLEAN -> null;
          case BYTE, SHORT, INT -> PrimitiveTypeName.INT32;
          case LONG -> PrimitiveTypeName.INT64;
          case FLOAT -> PrimitiveTypeName.FLOAT;
          case DOUBLE -> PrimitiveTypeName.DOUBLE;
        };
    LogicalTypeAnnotation annotation = stored.getLogicalTypeAnnotation();
    return stored.getPrimitiveTypeName() == expected
        && (annotation == null
            || annotation instanceof LogicalTypeAnnotation.IntLogicalTypeAnnotation);
  }
}
