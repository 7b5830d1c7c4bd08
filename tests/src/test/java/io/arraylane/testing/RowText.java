package io.arraylane.testing;

import io.arraylane.compat.Scala;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.Row;

/** Prints collected rows without adding anything to the plan under test. */
final class RowText {
  private RowText() {}

  static String of(Row row) {
    return join(Scala.list(row.toSeq()), " | ");
  }

  private static String join(List<?> values, String separator) {
    return values.stream().map(RowText::cell).collect(Collectors.joining(separator));
  }

  private static String cell(Object value) {
    if (value instanceof Row struct) {
      return "{" + join(Scala.list(struct.toSeq()), ", ") + "}";
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      return Scala.list(map).stream()
          .map(entry -> cell(entry._1()) + " -> " + cell(entry._2()))
          .collect(Collectors.joining(", ", "{", "}"));
    } else if (value instanceof scala.collection.Seq<?> list) {
      return "[" + join(Scala.list(list), ", ") + "]";
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    return value == null ? "NULL" : value.toString();
  }
}
