package io.arraylane.parser;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.tree.ParseTree;
import org.apache.spark.sql.catalyst.parser.AbstractSqlParser;
import org.apache.spark.sql.catalyst.parser.AstBuilder;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import scala.Function1;

/**
 * Spark's own parser, on the user's own text, with the tokens of our syntax hidden from the
 * grammar. Error positions and stored view text are therefore the user's.
 */
final class SizedTypeParser extends AbstractSqlParser {
  private final List<SizeGroup> groups;
  private final boolean isTrial;
  private final AstBuilder builder;

  /** For the one text that has these groups. */
  SizedTypeParser(List<SizeGroup> groups) {
    this(groups, false);
  }

  private SizedTypeParser(List<SizeGroup> groups, boolean isTrial) {
    this.groups = groups;
    this.isTrial = isTrial;
    builder = new SizedTypeBuilder(groups);
  }

  /** The groups that follow a type, when {@code text} is read from the grammar's {@code rule}. */
  static List<SizeGroup> findGroups(String text, Function<SqlBaseParser, ParserRuleContext> rule) {
    List<SizeGroup> candidates =
        new SizedTypeParser(List.of()).parse(text, parser -> SizeGroup.candidates(tokens(parser)));
    if (candidates.isEmpty()) {
      return candidates;
    }
    Map<Integer, List<SizeGroup>> byAnchor =
        candidates.stream().collect(Collectors.groupingBy(SizeGroup::anchor));
    List<SizeGroup> found = new ArrayList<>();
    Deque<ParseTree> pending =
        new ArrayDeque<>(List.of(new SizedTypeParser(candidates, true).parse(text, rule::apply)));
    while (!pending.isEmpty()) {
      ParseTree node = pending.pop();
      IntStream.range(0, node.getChildCount()).forEach(i -> pending.push(node.getChild(i)));
      if (node instanceof SqlBaseParser.DataTypeContext type) {
        found.addAll(
            withoutSubscripts(type, byAnchor.getOrDefault(type.stop.getStartIndex(), List.of())));
      }
    }
    found.sort(Comparator.comparingInt(SizeGroup::start));
    return found;
  }

  /** Stock Spark reads {@code x::ARRAY<INT>[0]} as a subscript, and so do we. */
  private static List<SizeGroup> withoutSubscripts(
      SqlBaseParser.DataTypeContext type, List<SizeGroup> groups) {
    boolean takesSubscripts =
        type.getParent() instanceof SqlBaseParser.CastByColonContext
            && type instanceof SqlBaseParser.ComplexDataTypeContext complex
            && complex.STRUCT() == null
            && groups.stream().noneMatch(group -> group.size() == null);
    return takesSubscripts ? groups.stream().filter(group -> !group.isBracket()).toList() : groups;
  }

  @Override
  public AstBuilder astBuilder() {
    return builder;
  }

  @Override
  public <T> T parse(String text, Function1<SqlBaseParser, T> toResult) {
    if (!NumberLists.mayBeIn(text)) {
      return parse(text, false, toResult);
    }
    try {
      return parse(text, true, toResult);
    } catch (Exception e) {
      // Either a list stands where we cannot split it, or the error should name one number.
      return parse(text, false, toResult);
    }
  }

  private <T> T parse(String text, boolean joinsNumbers, Function1<SqlBaseParser, T> toResult) {
    return super.parse(
        text,
        parser -> {
          if (joinsNumbers) {
            NumberLists.join(text, parser);
          }
          hideGroups(tokens(parser));
          return toResult.apply(parser);
        });
  }

  private void hideGroups(List<Token> tokens) {
    int at = 0;
    CommonToken anchor = null;
    for (SizeGroup group : groups) {
      for (; tokens.get(at).getStartIndex() <= group.stop() && at < tokens.size() - 1; at++) {
        CommonToken token = (CommonToken) tokens.get(at);
        if (token.getStartIndex() >= group.start()) {
          token.setChannel(Token.HIDDEN_CHANNEL);
        } else if (token.getStartIndex() == group.anchor()) {
          anchor = token;
        }
      }
      if (group.isBracket() && !isTrial) {
        // Spark cuts view text and error fragments at a last token, so it must reach this far.
        anchor.setText(anchor.getText());
        anchor.setStopIndex(group.stop());
      }
    }
  }

  static List<Token> tokens(SqlBaseParser parser) {
    CommonTokenStream stream = (CommonTokenStream) parser.getTokenStream();
    stream.fill();
    return stream.getTokens();
  }
}
