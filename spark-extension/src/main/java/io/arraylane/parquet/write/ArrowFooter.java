package io.arraylane.parquet.write;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.type.FixedArrayType;
import io.arraylane.type.stored.StoredSizes;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.util.ArrowUtils;

/**
 * The {@code ARROW:schema} entry of one file, from which pyarrow and Polars take a column for a
 * fixed-size list. They trust it for every column, so it gives the others the types that those
 * readers would have inferred.
 */
final class ArrowFooter {
  private final StructType schema;
  private final boolean hasInt96;
  // For each column, the size that its keys claim and no row has yet belied, or ANY_SIZE.
  private final int[] sizes;

  ArrowFooter(StructType schema, Configuration conf, boolean showsSizes) {
    this.schema = schema;
    hasInt96 = "INT96".equals(conf.get(SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key()));
    boolean isKnown =
        showsSizes
            && !conf.getBoolean(SQLConf.PARQUET_WRITE_LEGACY_FORMAT().key(), false)
            && !schema.existsRecursively(type -> arrowType(type) == null);
    sizes =
        Arrays.stream(schema.fields())
            .mapToInt(field -> isKnown ? sizeOf(field) : ANY_SIZE)
            .toArray();
  }

  static int sizeOf(StructField field) {
    return FastWriteFormat.isServed(field.dataType())
        ? FixedArrayType.sizeOf(StoredSizes.hinted(field))
        : ANY_SIZE;
  }

  /**
   * {@code list} is null for NULL. Before version 26, pyarrow refuses a fixed-size list with one.
   */
  void note(int column, ArrayData list) {
    if (list == null || list.numElements() != sizes[column]) {
      sizes[column] = ANY_SIZE;
    }
  }

  Optional<String> entry() {
    if (Arrays.stream(sizes).allMatch(size -> size == ANY_SIZE)) {
      return Optional.empty();
    }
    List<Field> fields =
        IntStream.range(0, sizes.length)
            .mapToObj(i -> field(schema.fields()[i], sizes[i]))
            .toList();
    return Optional.of(Base64.getEncoder().encodeToString(new Schema(fields).serializeAsMessage()));
  }

  private Field field(StructField field, int size) {
    List<StructField> children =
        field.dataType() instanceof ArrayType list
            ? List.of(
                DataTypes.createStructField("element", list.elementType(), list.containsNull()))
            : field.dataType() instanceof StructType struct ? List.of(struct.fields()) : List.of();
    return new Field(
        field.name(),
        new FieldType(
            field.nullable(),
            size != ANY_SIZE ? new ArrowType.FixedSizeList(size) : arrowType(field.dataType()),
            null),
        children.stream().map(child -> field(child, ANY_SIZE)).toList());
  }

  /** Null for a type that the readers might take otherwise. */
  private ArrowType arrowType(DataType type) {
    if (type instanceof ArrayType) {
      return ArrowType.List.INSTANCE;
    } else if (type instanceof StructType) {
      return ArrowType.Struct.INSTANCE;
    } else if (type instanceof TimestampType) {
      return hasInt96 ? new ArrowType.Timestamp(TimeUnit.NANOSECOND, null) : null;
    }
    boolean isPlain =
        type instanceof NumericType
            || type instanceof BooleanType
            || type instanceof StringType
            || type instanceof BinaryType
            || type instanceof DateType
            || type instanceof TimestampNTZType;
    return isPlain ? ArrowUtils.toArrowType(type, null, false) : null;
  }
}
