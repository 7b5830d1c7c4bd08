package io.arraylane.type.stored;

import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/** Parquet's FLOAT16, which Spark refuses, and which we read as FLOAT. */
public final class Float16Lists {
  private Float16Lists() {}

  public static boolean isFloat16(Type field) {
    return LogicalTypeAnnotation.float16Type().equals(field.getLogicalTypeAnnotation());
  }

  public static boolean areIn(Type field) {
    return field.isPrimitive()
        ? isFloat16(field)
        : field.asGroupType().getFields().stream().anyMatch(Float16Lists::areIn);
  }

  /** The same schema, with FLOAT for each. */
  public static MessageType asFloats(MessageType schema) {
    return new MessageType(
        schema.getName(), schema.getFields().stream().map(Float16Lists::asFloat).toList());
  }

  private static Type asFloat(Type field) {
    if (!field.isPrimitive()) {
      GroupType group = field.asGroupType();
      return group.withNewFields(group.getFields().stream().map(Float16Lists::asFloat).toList());
    } else if (!isFloat16(field)) {
      return field;
    }
    Type widened =
        new PrimitiveType(
            field.getRepetition(), PrimitiveType.PrimitiveTypeName.FLOAT, field.getName());
    return field.getId() == null ? widened : widened.withId(field.getId().intValue());
  }
}
