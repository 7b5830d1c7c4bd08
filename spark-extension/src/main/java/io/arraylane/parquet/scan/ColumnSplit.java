package io.arraylane.parquet.scan;

import io.arraylane.parquet.decode.ListFile;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A scan's columns, divided between the two readers, each part in the scan's order.
 *
 * @param others what Spark reads; it includes the row index, added last unless the query wants it
 */
record ColumnSplit(StructType required, StructType lists, StructType others)
    implements Serializable {
  static final String ROW_INDEX = ListFile.ROW_INDEX;

  static ColumnSplit of(StructType required) {
    Map<Boolean, List<StructField>> parts =
        Arrays.stream(required.fields()).collect(Collectors.partitioningBy(ColumnSplit::isServed));
    StructType others = DataTypes.createStructType(parts.get(false));
    return new ColumnSplit(
        required,
        DataTypes.createStructType(parts.get(true)),
        required.getFieldIndex(ROW_INDEX).isDefined()
            ? others
            : others.add(ROW_INDEX, DataTypes.LongType));
  }

  static boolean isServed(StructField field) {
    return field.dataType() instanceof ArrayType list
        && Primitives.of(list.elementType()).filter(type -> type != Primitive.BOOLEAN).isPresent()
        && !field.name().equals(ROW_INDEX);
  }

  boolean addsRowIndex() {
    return lists.length() + others.length() > required.length();
  }
}
