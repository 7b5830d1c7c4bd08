package io.arraylane.type.text;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Reads a list as JSON, Python, numpy, PyTorch, Postgres, DuckDB and Spark print it. Its leaves
 * stay strings. Text that two of them would mean differently is malformed.
 */
final class TextReader {
  private static final String MODULE = "(?:(?:np|numpy|torch|tf)\\.)?";

  /** Calls whose first argument is the list, such as {@code tensor([1., 2.], device='cuda:0')}. */
  private static final Pattern LIST_CALL =
      Pattern.compile(MODULE + "(?:[Aa]rray|[Tt]ensor|matrix|list|(?:Dense|Half)?Vector)\\(");

  private static final Pattern NUMBER_CALL =
      Pattern.compile(
          MODULE + "(?:(?:b?float|u?int)\\d*|longdouble|u?longlong|[Aa]rray|[Tt]ensor|Decimal)\\(");
  private static final Pattern TEXT_CALL =
      Pattern.compile("(?:np|numpy)\\.(?:str_|bytes_|datetime64)\\((?=b?['\"])");
  private static final Pattern NUMPY_CONSTANT =
      Pattern.compile("(?:np|numpy)\\.(?:nan|inf|True_|False_)");
  private static final Pattern KEYWORD = Pattern.compile("\\w+=");
  private static final Pattern BYTES_PREFIX = Pattern.compile("b(?=['\"])");
  private static final List<String> NULLS = List.of("null", "None", "<NA>");
  private static final List<String> ELLIPSES = List.of("...", "…");

  private enum Brackets {
    SQUARE('[', ']'),
    POSTGRES('{', '}'),
    TUPLE('(', ')');

    final char open;
    final char close;
    final String ends;

    Brackets(char open, char close) {
      this.open = open;
      this.close = close;
      ends = "," + close;
    }
  }

  private interface Item {
    void read() throws MalformedText;
  }

  private final TextCursor text;
  private final boolean isInQuotes;

  private TextReader(String text, boolean isInQuotes) {
    this.text = new TextCursor(text);
    this.isInQuotes = isInQuotes;
  }

  static Object read(String text, DataType type) throws MalformedText {
    return new TextReader(text, false).all(type);
  }

  private Object all(DataType type) throws MalformedText {
    Object value = value(type, "");
    if (text.peek() != TextCursor.END) {
      throw text.expected("the end");
    }
    return value;
  }

  /** An unquoted value runs up to one of {@code ends}. */
  private Object value(DataType type, String ends) throws MalformedText {
    return takeNull(type, ends) ? null : present(type, ends);
  }

  private Object present(DataType type, String ends) throws MalformedText {
    if (isWord(type)) {
      return number(ends);
    } else if (type instanceof ArrayType list) {
      return wrappedList(list);
    } else if (type instanceof MapType map) {
      return map(map);
    } else if (type instanceof StructType struct) {
      return struct(struct);
    }
    boolean isCall = text.take(TEXT_CALL);
    UTF8String value = string(type instanceof BinaryType, ends);
    if (isCall) {
      text.require(')');
    }
    return value;
  }

  private Object wrappedList(ArrayType type) throws MalformedText {
    if (text.seesQuote() && !isInQuotes) {
      return new TextReader(text.quoted(false).toString(), true).all(type);
    }
    boolean isCall = text.take(LIST_CALL);
    for (Brackets brackets : Brackets.values()) {
      if (text.take(brackets.open)) {
        Object list = list(type.elementType(), brackets);
        if (isCall) {
          finishCall();
        }
        return list;
      }
    }
    throw text.expected("[");
  }

  /** Commas or spaces separate the elements, but never both: that would misread [1,5 2,5]. */
  private Object list(DataType element, Brackets brackets) throws MalformedText {
    List<Object> elements = new ArrayList<>();
    boolean isFreeText = isFreeText(element);
    boolean hasCommas = false;
    boolean hasSpaces = false;
    boolean hasQuotes = false;
    while (!text.take(brackets.close)) {
      if (!elements.isEmpty()) {
        if (!hasSpaces && text.take(',')) {
          hasCommas = true;
          if (brackets == Brackets.TUPLE && elements.size() == 1 && text.take(brackets.close)) {
            break;
          }
        } else if (!hasCommas && brackets == Brackets.SQUARE && seesElementAfterSpace()) {
          hasSpaces = true;
        } else {
          throw text.expected((hasSpaces ? "a space or " : "a comma or ") + brackets.close);
        }
      }
      // Among unquoted strings, "..." is one more.
      if ((!isFreeText || hasQuotes) && seesEllipsis()) {
        throw text.cutShort();
      }
      hasQuotes |= text.seesQuote();
      elements.add(
          isFreeText ? textElement(element, brackets, hasSpaces) : value(element, brackets.ends));
    }
    return new GenericArrayData(elements.toArray());
  }

  /** No writer pads a number with zeros, so [1 000] is one number with its digits grouped. */
  private boolean seesElementAfterSpace() {
    int next = text.peek();
    int from = text.position();
    boolean isDigitGroup = text.take('0') && Character.isDigit(text.peek()) && !text.followsSpace();
    text.moveTo(from);
    return text.followsSpace() && !isDigitGroup && next != ',' && next != TextCursor.END;
  }

  private boolean seesEllipsis() {
    int next = text.peek();
    return (next == '.' || next == '…') && ELLIPSES.stream().anyMatch(text::sees);
  }

  /** An element that may hold commas and spaces, so that each dialect has rules for quoting it. */
  private Object textElement(DataType type, Brackets brackets, boolean hasSpaces)
      throws MalformedText {
    if (brackets == Brackets.POSTGRES) {
      return postgresText(type);
    } else if (takeNull(type, brackets.ends) || (hasSpaces && text.take("None"))) {
      return null;
    }
    int from = text.position();
    boolean isQuoted = text.take(TEXT_CALL) || text.take(BYTES_PREFIX) || text.seesQuote();
    text.moveTo(from);
    if (!isQuoted && (hasSpaces || brackets == Brackets.TUPLE)) {
      throw text.expected("a quoted value");
    }
    return present(type, brackets.ends);
  }

  /** Postgres quotes only with {@code "}, always around a space, and has its own form for bytes. */
  private Object postgresText(DataType type) throws MalformedText {
    if (type instanceof BinaryType) {
      throw text.expected("binary values in [ ]");
    } else if (text.peek() == '"') {
      return text.quoted(false);
    } else if (text.seesQuote() || text.peek() == '{') {
      throw text.expected("a value in double quotes");
    }
    String value = text.bare(Brackets.POSTGRES.ends, true);
    return value.equalsIgnoreCase("null") ? null : UTF8String.fromString(value);
  }

  private UTF8String number(String ends) throws MalformedText {
    int from = text.position();
    if (text.take(NUMPY_CONSTANT)) {
      text.moveTo(from);
      String name = text.bare(ends, true);
      return UTF8String.fromString(name.substring(name.indexOf('.') + 1).replace("_", ""));
    }
    boolean isCall = text.take(NUMBER_CALL);
    UTF8String value = text.seesQuote() ? text.quoted(false) : word(isCall ? ",)" : ends);
    if (isCall) {
      finishCall();
    }
    return value;
  }

  private UTF8String word(String ends) throws MalformedText {
    String word = text.bare(ends, true);
    for (String ellipsis : ELLIPSES) {
      if (word.contains(ellipsis)) {
        throw text.cutShort();
      }
    }
    // C and numpy may give a NaN a sign, which Spark's cast refuses.
    return UTF8String.fromString(word.equals("-nan") || word.equals("+nan") ? "nan" : word);
  }

  private UTF8String string(boolean isBytes, String ends) throws MalformedText {
    return (isBytes && text.take(BYTES_PREFIX)) || text.seesQuote()
        ? text.quoted(isBytes)
        : UTF8String.fromString(text.bare(ends, false));
  }

  /** Passes over arguments such as {@code , shape=(2, 3), dtype='<U1')}, which change no value. */
  private void finishCall() throws MalformedText {
    while (text.take(',')) {
      if (!text.take(KEYWORD)) {
        throw text.expected("a keyword argument");
      }
      if (text.take('(')) {
        text.bare(")", false);
        text.require(')');
      } else {
        string(false, ",)");
      }
    }
    text.require(')');
  }

  private Object map(MapType type) throws MalformedText {
    Set<Object> keys = new LinkedHashSet<>();
    List<Object> values = new ArrayList<>();
    entries(
        () -> {
          Object key = value(type.keyType(), ":=,}");
          if (key == null || !keys.add(key) || !(text.take(':') || text.take('='))) {
            throw text.expected("a new key and a colon");
          }
          values.add(value(type.valueType(), ",}"));
        });
    return new ArrayBasedMapData(
        new GenericArrayData(keys.toArray()), new GenericArrayData(values.toArray()));
  }

  private Object struct(StructType type) throws MalformedText {
    Object[] fields = new Object[type.size()];
    BitSet seen = new BitSet();
    entries(
        () -> {
          String name = string(false, ":,}").toString();
          int field =
              IntStream.range(0, fields.length)
                  .filter(i -> !seen.get(i) && type.fields()[i].name().equalsIgnoreCase(name))
                  .findFirst()
                  .orElse(-1);
          if (field < 0 || !text.take(':')) {
            throw text.expected("a field of %s and a colon".formatted(type.simpleString()));
          }
          seen.set(field);
          fields[field] = value(type.fields()[field].dataType(), ",}");
        });
    return new GenericInternalRow(fields);
  }

  private void entries(Item entry) throws MalformedText {
    text.require('{');
    if (text.take('}')) {
      return;
    }
    do {
      entry.read();
    } while (text.take(','));
    if (!text.take('}')) {
      throw text.expected("a comma or }");
    }
  }

  /** In free text, [None of them] is a string, but numpy's [None 'a'] starts with a NULL. */
  private boolean takeNull(DataType type, String ends) {
    int from = text.position();
    if (takeNullWord()) {
      int next = text.peek();
      int after = text.position();
      if (next == TextCursor.END
          || ends.indexOf(next) >= 0
          || (text.followsSpace() && (!isFreeText(type) || seesQuoteAfterNones()))) {
        text.moveTo(after);
        return true;
      }
    }
    text.moveTo(from);
    return false;
  }

  private boolean takeNullWord() {
    int next = text.peek();
    return (next == 'n' || next == 'N' || next == '<') && NULLS.stream().anyMatch(text::take);
  }

  private boolean seesQuoteAfterNones() {
    boolean isNone = true;
    while (isNone) {
      isNone = text.take("None");
    }
    return text.seesQuote();
  }

  /** Whether a value of the type is written without spaces. */
  private static boolean isWord(DataType type) {
    return type instanceof NumericType || type instanceof BooleanType;
  }

  private static boolean isFreeText(DataType type) {
    return !(isWord(type)
        || type instanceof ArrayType
        || type instanceof MapType
        || type instanceof StructType);
  }
}
