package io.arraylane.type.text;

import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.unsafe.types.UTF8String;

/** A place in a text, and the tokens that can be taken there. Each may follow white space. */
final class TextCursor {
  /** What {@link #peek} gives at the end of the text. */
  static final int END = -1;

  private static final int SHOWN = 40;

  private final String text;
  private int at;

  TextCursor(String text) {
    this.text = text;
  }

  int position() {
    return at;
  }

  void moveTo(int position) {
    at = position;
  }

  /** The next character that is not white space. */
  int peek() {
    while (at < text.length() && isSpace(text.charAt(at))) {
      at++;
    }
    return at < text.length() ? text.charAt(at) : END;
  }

  /** Whether the next token follows a plain space. Thin and no-break spaces group digits. */
  boolean followsSpace() {
    peek();
    return at > 0 && text.charAt(at - 1) <= ' ';
  }

  boolean seesQuote() {
    int next = peek();
    return next == '\'' || next == '"';
  }

  boolean sees(String token) {
    peek();
    return text.regionMatches(true, at, token, 0, token.length());
  }

  boolean take(String token) {
    boolean found = sees(token);
    at += found ? token.length() : 0;
    return found;
  }

  boolean take(char token) {
    boolean found = peek() == token;
    at += found ? 1 : 0;
    return found;
  }

  /** For a pattern that starts with a letter. */
  boolean take(Pattern token) {
    if (!Character.isLetter(peek())) {
      return false;
    }
    Matcher match = token.matcher(text).region(at, text.length());
    boolean found = match.lookingAt();
    at = found ? match.end() : at;
    return found;
  }

  void require(char token) throws MalformedText {
    if (!take(token)) {
      throw expected(String.valueOf(token));
    }
  }

  /** An unquoted value, up to one of {@code ends} or an opening bracket. */
  String bare(String ends, boolean endsAtSpace) throws MalformedText {
    peek();
    int from = at;
    for (; at < text.length(); at++) {
      char next = text.charAt(at);
      if (ends.indexOf(next) >= 0 || next == '[' || (endsAtSpace && isSpace(next))) {
        break;
      }
    }
    if (at == from) {
      throw expected("a value");
    }
    return text.substring(from, at).strip();
  }

  /** The value in the quotes that come next, which may hold Python's and JSON's escapes. */
  UTF8String quoted(boolean isBytes) throws MalformedText {
    int quote = peek();
    StringBuilder value = new StringBuilder();
    for (at++; at < text.length() && text.charAt(at) != quote; at++) {
      value.appendCodePoint(
          text.charAt(at) == '\\' && at + 1 < text.length() ? escape() : text.charAt(at));
    }
    if (at == text.length()) {
      throw expected("a closing quote");
    }
    at++;
    boolean fitsBytes = isBytes && value.chars().allMatch(each -> each <= 0xFF);
    return UTF8String.fromBytes(
        value
            .toString()
            .getBytes(fitsBytes ? StandardCharsets.ISO_8859_1 : StandardCharsets.UTF_8));
  }

  MalformedText expected(String what) {
    return new MalformedText("expected %s %s".formatted(what, place()), false);
  }

  MalformedText cutShort() {
    return new MalformedText(
        ("the list was cut short with \"...\" %s. numpy, PyTorch and pandas print only a part of a"
                + " long array: save it again from its tolist(), or as Parquet")
            .formatted(place()),
        true);
  }

  private String place() {
    return "at character %d of the text, near \"%s\""
        .formatted(
            at + 1, text.substring(Math.max(0, at - SHOWN), Math.min(text.length(), at + SHOWN)));
  }

  private int escape() throws MalformedText {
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

  private static boolean isSpace(char character) {
    return Character.isWhitespace(character) || Character.isSpaceChar(character);
  }
}
