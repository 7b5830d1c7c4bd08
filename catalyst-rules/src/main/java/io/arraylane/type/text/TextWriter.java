package io.arraylane.type.text;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.function.IntConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/** Writes what {@link TextReader} reads: {@code [1.5, NULL]}, {@code [{'a': 'it\x27s'}]}. */
final class TextWriter {
  private final StringBuilder text = new StringBuilder();

  private TextWriter() {}

  /** The row's one field, whose leaves have been cast to strings, in UTC, from {@code type}. */
  static String write(InternalRow row, DataType type) {
    TextWriter writer = new TextWriter();
    writer.value(row, 0, type);
    return writer.text.toString();
  }

  private void value(SpecializedGetters source, int ordinal, DataType type) {
    if (source.isNullAt(ordinal)) {
      text.append("NULL");
    } else if (type instanceof ArrayType list) {
      ArrayData elements = source.getArray(ordinal);
      each('[', elements.numElements(), i -> value(elements, i, list.elementType()), ']');
    } else if (type instanceof MapType map) {
      MapData entries = source.getMap(ordinal);
      each(
          '{',
          entries.numElements(),
          i -> {
            value(entries.keyArray(), i, map.keyType());
            text.append(": ");
            value(entries.valueArray(), i, map.valueType());
          },
          '}');
    } else if (type instanceof StructType struct) {
      InternalRow fields = source.getStruct(ordinal, struct.size());
      each(
          '{',
          struct.size(),
          i -> {
            quoted(struct.fields()[i].name(), false);
            text.append(": ");
            value(fields, i, struct.fields()[i].dataType());
          },
          '}');
    } else {
      leaf(source.getUTF8String(ordinal), type);
    }
  }

  private void each(char open, int count, IntConsumer item, char close) {
    text.append(open);
    for (int i = 0; i < count; i++) {
      text.append(i == 0 ? "" : ", ");
      item.accept(i);
    }
    text.append(close);
  }

  private void leaf(UTF8String value, DataType type) {
    if (type instanceof NumericType || type instanceof BooleanType) {
      text.append(value);
    } else if (type instanceof BinaryType) {
      quoted(new String(value.getBytes(), StandardCharsets.ISO_8859_1), true);
    } else {
      quoted(type instanceof TimestampType ? value + "Z" : value.toString(), false);
    }
  }

  /** No double quote or line break is left, so no CSV dialect has anything to misread. */
  private void quoted(String value, boolean isBytes) {
    text.append('\'');
    for (int i = 0; i < value.length(); i++) {
      char next = value.charAt(i);
      if (next < ' ' || next == '\'' || next == '"' || next == '\\' || (isBytes && next > '~')) {
        text.append("\\x").append(HexFormat.of().toHexDigits((byte) next));
      } else {
        text.append(next);
      }
    }
    text.append('\'');
  }
}
