package io.arraylane.type.stored;

import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FixedSizeList;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;

/** The sizes in the {@code ARROW:schema} entry that pyarrow and Polars put in a Parquet footer. */
public final class ArrowSizes {
  public static final String FOOTER_KEY = "ARROW:schema";

  // The message follows a marker and its length.
  private static final int PREFIX_BYTES = 8;

  private ArrowSizes() {}

  /** The columns with the sizes that the entry gives them. A malformed entry gives none. */
  public static StructType restore(StructType columns, String entry) {
    // The message is read in place, led by Spark's type, so nothing it claims is allocated.
    try {
      ByteBuffer bytes = ByteBuffer.wrap(Base64.getDecoder().decode(entry)).position(PREFIX_BYTES);
      Schema schema = (Schema) Message.getRootAsMessage(bytes.slice()).header(new Schema());
      StructType sized = restore(columns, schema.fieldsLength(), schema::fields);
      return Sizes.exceededLimit(sized).isPresent() ? columns : sized;
    } catch (RuntimeException malformed) {
      return columns;
    }
  }

  private static StructType restore(StructType struct, int count, IntFunction<Field> fields) {
    Map<String, Field> byName =
        new TreeMap<>(
            SQLConf.get().caseSensitiveAnalysis()
                ? Comparator.naturalOrder()
                : String.CASE_INSENSITIVE_ORDER);
    IntStream.range(0, count).mapToObj(fields).forEach(field -> byName.put(field.name(), field));
    return (StructType)
        Nesting.mapParts(struct, (i, part) -> restore(part, byName.get(struct.fields()[i].name())));
  }

  private static DataType restore(DataType type, Field field) {
    if (field == null || field.childrenLength() == 0) {
      return type;
    } else if (type instanceof StructType struct) {
      return restore(struct, field.childrenLength(), field::children);
    }
    Field parent = type instanceof MapType ? field.children(0) : field;
    DataType inner = Nesting.mapParts(type, (i, part) -> restore(part, parent.children(i)));
    return field.typeType() == Type.FixedSizeList
        ? StoredSizes.withSize(inner, ((FixedSizeList) field.type(new FixedSizeList())).listSize())
        : inner;
  }
}
