package io.arraylane.parquet.scan;

import io.arraylane.type.Nesting;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A scan's columns, divided between two readers, each part in the scan's order. A struct may be in
 * both, with some of its fields in each.
 *
 * @param others what the format's own reader gives; it includes the row index, added last unless
 *     the query wants it
 */
record ColumnSplit(StructType required, StructType lists, StructType others, String rowIndex)
    implements Serializable {
  static ColumnSplit of(StructType required, String rowIndex, boolean entersStructs) {
    StructType others = part(required, false, entersStructs);
    return new ColumnSplit(
        required,
        part(required, true, entersStructs),
        required.getFieldIndex(rowIndex).isDefined()
            ? others
            : others.add(rowIndex, DataTypes.LongType),
        rowIndex);
  }

  private static StructType part(StructType struct, boolean ours, boolean entersStructs) {
    List<StructField> fields = new ArrayList<>();
    for (StructField field : struct.fields()) {
      if (entersStructs && field.dataType() instanceof StructType inner && holdsOurLists(inner)) {
        StructType some = part(inner, ours, true);
        if (some.nonEmpty()) {
          // Spark would check a default against the part. A file that needs one is not split.
          Metadata metadata =
              new MetadataBuilder().withMetadata(field.metadata()).remove("EXISTS_DEFAULT").build();
          fields.add(new StructField(field.name(), some, field.nullable(), metadata));
        }
      } else if (isList(field.dataType()) == ours) {
        fields.add(field);
      }
    }
    return DataTypes.createStructType(fields);
  }

  /** Whether the type is a list that we read, or a struct with one. */
  static boolean holdsOurLists(DataType type) {
    return type instanceof StructType
        ? Nesting.parts(type).stream().anyMatch(ColumnSplit::holdsOurLists)
        : isList(type);
  }

  private static boolean isList(DataType type) {
    return type instanceof ArrayType
        && Primitives.valueType(type).filter(each -> each.leaf() != Primitive.BOOLEAN).isPresent();
  }
}
