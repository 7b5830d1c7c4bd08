package io.arraylane.type.text;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** Reads a list as JSON, Python, pgvector, DuckDB and Spark print it. Its leaves stay strings. */
final class TextReader {
  private static final int SHOWN = 40;

  /** The message says what was expected, and where. */
  static final class Malformed extends Exception {
    private static final long serialVersionUID = 1L;

    Malformed(String message) {
      super(message, null, false, false);
    }
  }

  private interface Item {
    void read() throws Malformed;
  }

  private final String text;
  private int at;

  TextReader(String text) {
    this.text = text;
  }

  Object readAll(DataType type) throws Malformed {
    Object value = value(type, "");
    skipSpace();
    if (at < text.length()) {
      throw expected("the end");
    }
    return value;
  }

  /** An unquoted value runs up to one of {@code ends}. */
  private Object value(DataType type, String ends) throws Malformed {
    if (takeNull("null", ends) || takeNull("None", ends)) {
      return null;
    } else if (type instanceof ArrayType list) {
      List<Object> elements = new ArrayList<>();
      each("[", () -> elements.add(value(list.elementType(), ",]")), "]");
      return new GenericArrayData(elements.toArray());
    } else if (type instanceof MapType map) {
      return map(map);
    } else if (type instanceof StructType struct) {
      return struct(struct);
    }
    return leaf(type instanceof BinaryType, ends);
  }

  private Object map(MapType type) throws Malformed {
    Set<Object> keys = new LinkedHashSet<>();
    List<Object> values = new ArrayList<>();
    each(
        "{",
        () -> {
          Object key = value(type.keyType(), ":=,}");
          if (key == null || !keys.add(key) || !(take(":") || take("="))) {
            throw expected("a new key and a colon");
          }
          values.add(value(type.valueType(), ",}"));
        },
        "}");
    return new ArrayBasedMapData(
        new GenericArrayData(keys.toArray()), new GenericArrayData(values.toArray()));
  }

  private Object struct(StructType type) throws Malformed {
    Object[] fields = new Object[type.size()];
    BitSet seen = new BitSet();
    each(
        "{",
        () -> {
          String name = leaf(false, ":,}").toString();
          int field =
              IntStream.range(0, fields.length)
                  .filter(i -> !seen.get(i) && type.fields()[i].name().equalsIgnoreCase(name))
                  .findFirst()
                  .orElse(-1);
          if (field < 0 || !take(":")) {
            throw expected("a field of %s and a colon".formatted(type.simpleString()));
          }
          seen.set(field);
          fields[field] = value(type.fields()[field].dataType(), ",}");
        },
        "}");
    return new GenericInternalRow(fields);
  }

  private void each(String open, Item item, String close) throws Malformed {
    if (!take(open)) {
      throw expected(open);
    }
    if (take(close)) {
      return;
    }
    do {
      item.read();
    } while (take(","));
    if (!take(close)) {
      throw expected("a comma or " + close);
    }
  }

  private UTF8String leaf(boolean isBytes, String ends) throws Malformed {
    if (take("'") || take("\"")) {
      return quoted(text.charAt(at - 1), isBytes);
    }
    int from = at;
    while (at < text.length() && ends.indexOf(text.charAt(at)) < 0 && text.charAt(at) != '[') {
      at++;
    }
    if (at == from) {
      throw expected("a value");
    }
    return UTF8String.fromString(text.substring(from, at).strip());
  }

  private UTF8String quoted(char quote, boolean isBytes) throws Malformed {
    StringBuilder value = new StringBuilder();
    for (; at < text.length() && text.charAt(at) != quote; at++) {
      value.appendCodePoint(
          text.charAt(at) == '\\' && at + 1 < text.length() ? escape() : text.charAt(at));
    }
    if (at++ == text.length()) {
      throw expected("a closing quote");
    }
    boolean fitsBytes = isBytes && value.chars().allMatch(each -> each <= 0xFF);
    return UTF8String.fromBytes(
        value
            .toString()
            .getBytes(fitsBytes ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8));
  }

  private int escape() throws Malformed {
    char kind = text.charAt(++at);
    int digits = kind == 'x' ? 2 : kind == 'u' ? 4 : kind == 'U' ? 8 : 0;
    if (digits == 0) {
      int control = "bfnrt".indexOf(kind);
      return control < 0 ? kind : "\b\f\n\r\t".charAt(control);
    }
    String hex = text.substring(at + 1, Math.min(text.length(), at + 1 + digits));
    if (hex.length() < digits
        || !hex.chars().allMatch(HexFormat::isHexDigit)
        || !Character.isValidCodePoint(HexFormat.fromHexDigits(hex))) {
      throw expected(digits + " hexadecimal digits");
    }
    at += digits;
    return HexFormat.fromHexDigits(hex);
  }

  private boolean takeNull(String word, String ends) {
    int from = at;
    if (take(word)) {
      skipSpace();
      if (at == text.length() || ends.indexOf(text.charAt(at)) >= 0) {
        return true;
      }
    }
    at = from;
    return false;
  }

  private boolean take(String token) {
    skipSpace();
    boolean found = text.regionMatches(true, at, token, 0, token.length());
    at += found ? token.length() : 0;
    return found;
  }

  private void skipSpace() {
    while (at < text.length()
        && (Character.isWhitespace(text.charAt(at)) || Character.isSpaceChar(text.charAt(at)))) {
      at++;
    }
  }

  private Malformed expected(String what) {
    int place = Math.min(at, text.length());
    String around =
        text.substring(Math.max(0, place - SHOWN), Math.min(text.length(), place + SHOWN));
    return new Malformed(
        "expected %s at character %d of the text, near \"%s\"".formatted(what, place + 1, around));
  }
}
