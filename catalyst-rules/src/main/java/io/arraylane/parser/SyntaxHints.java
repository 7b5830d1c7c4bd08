package io.arraylane.parser;

import io.arraylane.interop.Scala;
import io.arraylane.shim.Parsers;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.ParseException;

/**
 * Adds what to write instead to Spark's syntax error, where the syntax is DuckDB's or pgvector's.
 */
final class SyntaxHints {
  private static final String LIST = "For a list such as [1, 2], write array(1, 2)";
  private static final String SLICE = "For a slice such as v[1:2], write list_slice(v, 1, 2)";
  private static final String LAMBDA =
      "For a lambda, write x -> x + 1, or (x, i) -> x + i, in which the index i counts from 0";
  private static final Map<String, String> OPERATORS =
      Map.of(
          "<->", "array_distance",
          "<#>", "array_negative_inner_product",
          "<+>", "array_l1_distance",
          "<~>", "array_hamming_distance",
          "<%>", "array_jaccard_distance");

  /** After these, a bracket starts a list, and is neither a subscript nor a size. */
  private static final Set<String> BEFORE_A_VALUE =
      Set.of(
          "", "(", "[", ",", "=", "==", "<>", "!=", "<=>", "<", "<=", ">=", "+", "-", "*", "/",
          "||", "->", "=>", "SELECT", "WHERE", "ON", "BY", "AND", "OR", "IN", "WHEN", "THEN",
          "ELSE", "RETURN", "DEFAULT");

  private final List<Token> tokens;

  private SyntaxHints(String text) {
    tokens =
        new SizedTypeParser(List.of())
            .parse(text, SizedTypeParser::tokens).stream()
                .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL)
                .toList();
  }

  /** The error with a hint, or the error itself. */
  static ParseException addTo(ParseException error, String text) {
    if (!"PARSE_SYNTAX_ERROR".equals(error.getCondition())) {
      return error;
    }
    String present = error.getMessageParameters().getOrDefault("hint", "");
    return new SyntaxHints(Scala.optional(error.command()).orElse(text))
        .hintFor(error)
        // The error may have passed through another parser of ours.
        .filter(hint -> !present.contains(hint))
        .map(hint -> Parsers.withHint(error, present + ". " + hint))
        .orElse(error);
  }

  private Optional<String> hintFor(ParseException error) {
    int line = (Integer) Scala.optional(error.line()).orElse(0);
    int column = (Integer) Scala.optional(error.startPosition()).orElse(0);
    int failed =
        (int)
            tokens.stream()
                .filter(
                    token ->
                        token.getLine() < line
                            || (token.getLine() == line && token.getCharPositionInLine() < column))
                .count();
    // Spark may blame a much earlier token, such as ORDER, so the whole text is searched.
    return IntStream.range(0, tokens.size())
        .mapToObj(at -> hintAt(at, failed))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private Optional<String> hintAt(int at, int failed) {
    String operator = OPERATORS.containsKey(two(at)) ? two(at) : two(at) + text(at + 2);
    if (OPERATORS.containsKey(operator)) {
      return Optional.of("For a %s b, write %s(a, b)".formatted(operator, OPERATORS.get(operator)));
    } else if (startsLambda(at)) {
      return Optional.of(LAMBDA);
    } else if (startsList(at)) {
      return Optional.of(LIST);
    }
    return dividesSlice(at, failed) ? Optional.of(SLICE) : Optional.empty();
  }

  private boolean startsList(int at) {
    // Without a comma, array[0] is a subscript of a column of that name.
    return two(at - 1).equals("ARRAY[")
        ? text(at + 2).equals(",") || (text(at + 1).equals("-") && text(at + 3).equals(","))
        : text(at).equals("[") && BEFORE_A_VALUE.contains(text(at - 1));
  }

  private boolean startsLambda(int at) {
    if (!text(at).equals("LAMBDA")) {
      return false;
    }
    int next = at + 2;
    while (text(next).equals(",")) {
      next += 2;
    }
    return text(next).equals(":");
  }

  /** A colon before a name may be that of a parameter or of a variant's field. */
  private boolean dividesSlice(int at, int failed) {
    boolean isStray =
        text(at).equals(":") && (at == failed || !text(at + 1).matches("[A-Z_`\\[].*"));
    if (!isStray && !two(at - 1).equals("[::")) {
      return false;
    }
    int depth = 0;
    for (int before = at - 1; before >= 0; before--) {
      switch (text(before)) {
        case ")", "]" -> depth++;
        case "(", "[" -> depth--;
        default -> {}
      }
      if (depth < 0) {
        return text(before).equals("[");
      }
    }
    return false;
  }

  private String two(int at) {
    return text(at) + text(at + 1);
  }

  private String text(int at) {
    return at >= 0 && at < tokens.size() ? tokens.get(at).getText().toUpperCase(Locale.ROOT) : "";
  }
}
