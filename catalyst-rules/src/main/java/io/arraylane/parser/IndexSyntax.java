package io.arraylane.parser;

import io.arraylane.interop.Errors;
import io.arraylane.plan.IndexStatement;
import io.arraylane.plan.IndexStatement.Action;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.ParserUtils;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.VariableSubstitution;

/**
 * The statements about vector indexes, read from the tokens of Spark's own lexer.
 *
 * <pre>
 * CREATE VECTOR INDEX [IF NOT EXISTS] name ON table (column) [OPTIONS (key = 'value', ...)]
 * REFRESH VECTOR INDEX name ON table
 * DROP VECTOR INDEX [IF EXISTS] name ON table
 * SHOW VECTOR INDEXES ON table
 * </pre>
 */
final class IndexSyntax {
  private static final Pattern MAY_MATCH = Pattern.compile("(?i)\\bVECTOR[\\s/-]");
  private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_]+");

  private final List<Token> tokens;
  private int next;

  private IndexSyntax(List<Token> tokens) {
    this.tokens = tokens;
  }

  /** Nothing for any other statement. */
  static Optional<LogicalPlan> parse(String text) {
    if (!MAY_MATCH.matcher(text).find()) {
      return Optional.empty();
    }
    List<Token> tokens;
    try {
      tokens =
          new SizedTypeParser(List.of())
              .parse(new VariableSubstitution().substitute(text), SizedTypeParser::tokens);
    } catch (Exception notEvenTokens) {
      return Optional.empty();
    }
    IndexSyntax syntax =
        new IndexSyntax(
            tokens.stream().filter(each -> each.getChannel() == Token.DEFAULT_CHANNEL).toList());
    for (Action action : Action.values()) {
      if (syntax.take(action.name(), "VECTOR", action == Action.SHOW ? "INDEXES" : "INDEX")) {
        return Optional.of(new IndexStatement(syntax.request(action)));
      }
    }
    return Optional.empty();
  }

  private IndexStatement.Request request(Action action) {
    boolean isLenient =
        (action == Action.CREATE && take("IF", "NOT", "EXISTS"))
            || (action == Action.DROP && take("IF", "EXISTS"));
    String index = action == Action.SHOW ? "" : name("the index's name");
    expect("ON");
    List<String> table = new ArrayList<>();
    do {
      table.add(name("a table"));
    } while (take("."));
    String column = "";
    Map<String, String> options = new LinkedHashMap<>();
    if (action == Action.CREATE) {
      expect("(");
      column = name("a column");
      expect(")");
      if (take("OPTIONS")) {
        expect("(");
        do {
          option(options);
        } while (take(","));
        expect(")");
      }
    }
    while (tokens.get(next).getType() != Token.EOF) {
      if (!take(";")) {
        throw expected("the end of the statement");
      }
    }
    return new IndexStatement.Request(action, index, table, column, options, isLenient);
  }

  private void option(Map<String, String> options) {
    String key = text("an option").toLowerCase(Locale.ROOT);
    take("=");
    if (options.put(key, text("the option's value")) != null) {
      throw Errors.atRuntime("The option %s of a vector index is given twice".formatted(key));
    }
  }

  private String text(String meaning) {
    String text = tokens.get(next).getText();
    return text.length() > 1 && (text.startsWith("'") || text.startsWith("\""))
        ? ParserUtils.string(tokens.get(next++))
        : name(meaning);
  }

  private String name(String meaning) {
    String text = tokens.get(next).getText();
    boolean isQuoted = text.length() > 1 && text.startsWith("`");
    if (!isQuoted && !WORD.matcher(text).matches()) {
      throw expected(meaning);
    }
    next++;
    return isQuoted ? text.substring(1, text.length() - 1).replace("``", "`") : text;
  }

  private boolean take(String... words) {
    boolean matches =
        next + words.length < tokens.size()
            && IntStream.range(0, words.length)
                .allMatch(at -> tokens.get(next + at).getText().equalsIgnoreCase(words[at]));
    next += matches ? words.length : 0;
    return matches;
  }

  private void expect(String word) {
    if (!take(word)) {
      throw expected("'" + word + "'");
    }
  }

  private RuntimeException expected(String what) {
    Token found = tokens.get(next);
    return Errors.atRuntime(
        "%s VECTOR %s: expected %s, but found %s"
            .formatted(
                tokens.get(0).getText().toUpperCase(Locale.ROOT),
                tokens.get(2).getText().toUpperCase(Locale.ROOT),
                what,
                found.getType() == Token.EOF ? "the end" : "'" + found.getText() + "'"));
  }
}
