package io.arraylane.testing;

import java.util.HexFormat;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;
import scala.jdk.javaapi.CollectionConverters;

/** Prints collected rows without adding anything to the plan under test. */
public final class RowText {
  private RowText() {}

  public static String of(Row row) {
    return join(row.toSeq(), " | ");
  }

  private static String join(scala.collection.Seq<?> values, String separator) {
    return CollectionConverters.asJava(values).stream()
        .map(RowText::cell)
        .collect(Collectors.joining(separator));
  }

  private static String cell(Object value) {
    if (value instanceof Row struct) {
      return "{" + join(struct.toSeq(), ", ") + "}";
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return CollectionConverters.asJava(map).entrySet().stream()
          .map(entry -> cell(entry.getKey()) + " -> " + cell(entry.getValue()))
          .collect(Collectors.joining(", ", "{", "}"));
    } else if (value instanceof scala.collection.Seq<?> list) {
      return "[" + join(list, ", ") + "]";
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    return value == null ? "NULL" : value.toString();
  }
}
