package io.arraylane.parser;

import io.arraylane.function.catalogue.FunctionCatalogue;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.TerminalNodeImpl;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser.NumberContext;

/**
 * Makes one token of the numbers in a long {@code array(0.1F, -0.2F, ...)}. Spark's grammar is slow
 * on each number, and one pasted vector would take longer to parse than the rest of its query takes
 * to plan.
 *
 * <p>That token is no valid number. So a parse fails wherever {@link SizedTypeBuilder} does not
 * split it again, and the caller can then parse the text as it is.
 */
final class NumberLists {
  private static final int LEAST_CHARACTERS = 200;
  private static final String SPACE = "[ \\t\\r\\n]*+";
  private static final Pattern START =
      Pattern.compile(
          "(?i)array%s\\([-+.,\\dEFD \\t\\r\\n]{%d}".formatted(SPACE, LEAST_CHARACTERS));
  private static final Pattern ELEMENT =
      Pattern.compile(
          "(?i)%s(-?\\d++(?:\\.\\d++)?(?:E[-+]?\\d++)?[FD]?)%1$s([,)])".formatted(SPACE));
  private static final Pattern CALL = Pattern.compile("\\b(\\w++)\\s*+\\(");

  private static final class Joined extends CommonToken {
    private static final long serialVersionUID = 1L;

    Joined(Token first, String numbers, int stop) {
      super(first);
      setText(numbers);
      setStopIndex(stop);
    }
  }

  private NumberLists() {}

  static boolean mayBeIn(String text) {
    // The lexer counts code points, and a matcher counts chars.
    return START.matcher(text).find() && text.codePointCount(0, text.length()) == text.length();
  }

  /** Whether the text also calls a function of ours. Any other is left to Spark's parser. */
  static boolean mayBeOursIn(String text) {
    return mayBeIn(text)
        && CALL.matcher(text)
            .results()
            .map(call -> call.group(1))
            .anyMatch(name -> FunctionCatalogue.has(name) || name.equalsIgnoreCase("search"));
  }

  /** Runs the lexer of a parser that has not begun, and moves it past each list. */
  static void join(String text, SqlBaseParser parser) {
    CommonTokenStream tokens = (CommonTokenStream) parser.getTokenStream();
    if (tokens.size() > 0 || parser.legacy_exponent_literal_as_decimal_enabled) {
      return;
    }
    Matcher start = START.matcher(text);
    for (Token name = null; tokens.LA(1) != Token.EOF; tokens.consume()) {
      Token token = tokens.LT(1);
      if (name != null
          && token.getText().equals("(")
          && start.region(name.getStartIndex(), text.length()).lookingAt()) {
        joinAfter(token, text, tokens);
      }
      name = token;
    }
    tokens.seek(0);
  }

  /** Does nothing unless only numbers lie between the bracket and its partner. */
  private static void joinAfter(Token bracket, String text, CommonTokenStream tokens) {
    StringJoiner numbers = new StringJoiner(",");
    Matcher element = ELEMENT.matcher(text);
    int at = bracket.getStopIndex() + 1;
    do {
      if (!element.region(at, text.length()).lookingAt()) {
        return;
      }
      numbers.add(element.group(1));
      at = element.end();
    } while (element.group(2).equals(","));
    int end = element.end(1);

    // A leading minus is a token of its own, and stays one.
    boolean isNegative = tokens.LT(2).getText().equals("-");
    Token first = tokens.LT(isNegative ? 3 : 2);
    Lexer lexer = (Lexer) tokens.getTokenSource();
    while (lexer.getInputStream().index() < end) {
      // This also counts lines and columns.
      lexer.getInterpreter().consume(lexer.getInputStream());
    }
    String joined = numbers.toString().substring(isNegative ? 1 : 0);
    tokens.getTokens().set(first.getTokenIndex(), new Joined(first, joined, end - 1));
  }

  /** The numbers of a call that is just {@code array(list)}. None for any other call. */
  static List<NumberContext> split(SqlBaseParser.FunctionCallContext call) {
    // The name, two brackets and one argument.
    if (call.getChildCount() != 4
        || call.argument.size() != 1
        || !(call.argument.get(0).stop instanceof Joined joined)
        || !call.functionName().getText().equalsIgnoreCase("array")) {
      return List.of();
    }
    return Arrays.stream(call.argument.get(0).getText().split(",", -1))
        .map(number -> asParsed(number, joined))
        .toList();
  }

  /** The node that Spark's grammar gives for a number, so that Spark's code makes its value. */
  private static NumberContext asParsed(String number, Token position) {
    String upper = number.toUpperCase(Locale.ROOT);
    NumberContext any = new NumberContext();
    any.start = position;
    any.stop = position;
    NumberContext node;
    if (upper.endsWith("F")) {
      node = new SqlBaseParser.FloatLiteralContext(any);
    } else if (upper.endsWith("D")) {
      node = new SqlBaseParser.DoubleLiteralContext(any);
    } else if (upper.contains("E")) {
      node = new SqlBaseParser.ExponentLiteralContext(any);
    } else if (upper.contains(".")) {
      node = new SqlBaseParser.DecimalLiteralContext(any);
    } else {
      node = new SqlBaseParser.IntegerLiteralContext(any);
    }
    node.addChild(new TerminalNodeImpl(new CommonToken(position.getType(), number)));
    return node;
  }
}
