package io.arraylane.parser;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParameterHandler;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;

/** Since 4.1 Spark's parser binds parameter markers. Spark 4.0 could not load this class. */
final class ParameterizedTypeSyntax extends TypeSyntax {
  /** Those of the statement being parsed. A parser between ours, such as Delta's, may drop them. */
  private static final ThreadLocal<ParameterContext> PARAMETERS = new ThreadLocal<>();

  private ParameterizedTypeSyntax(ParserInterface delegate, boolean isInnermost, Runnable onUse) {
    super(delegate, isInnermost, onUse);
  }

  static ParserInterface create(ParserInterface delegate, boolean isInnermost, Runnable onUse) {
    return new ParameterizedTypeSyntax(delegate, isInnermost, onUse);
  }

  @Override
  public LogicalPlan parsePlanWithParameters(String original, ParameterContext parameters) {
    ParameterContext outer = PARAMETERS.get();
    PARAMETERS.set(parameters);
    try {
      return parseBound(
          original, parameters, (parser, text) -> parser.parsePlanWithParameters(text, parameters));
    } finally {
      PARAMETERS.set(outer);
    }
  }

  @Override
  public LogicalPlan parsePlan(String text) {
    ParameterContext dropped = PARAMETERS.get();
    return dropped == null
        ? super.parsePlan(text)
        : parseBound(text, dropped, ParserInterface::parsePlan);
  }

  private LogicalPlan parseBound(
      String original, ParameterContext parameters, Parse<LogicalPlan> theirs) {
    Optional<LogicalPlan> aboutIndexes = IndexSyntax.parse(original);
    if (aboutIndexes.isPresent()) {
      return aboutIndexes.get();
    }
    return route(
        original,
        SqlBaseParser::compoundOrSingleStatement,
        theirs,
        (groups, text) -> {
          String bound =
              SQLConf.get().legacyParameterSubstitutionConstantsOnly() || !mayHaveParameters(text)
                  ? text
                  : bind(text, groups, parameters);
          return new SizedTypeParser(
                  bound.equals(text)
                      ? groups
                      : SizedTypeParser.findGroups(bound, SqlBaseParser::compoundOrSingleStatement))
              .parsePlan(bound);
        });
  }

  /** Spark finds the markers with its own grammar, so our groups pass through it as comments. */
  private static String bind(String text, List<SizeGroup> groups, ParameterContext parameters) {
    String comment = "/*" + UUID.randomUUID() + "*/";
    Deque<String> hidden = new ArrayDeque<>();
    String masked =
        replace(
            text,
            groups,
            group -> {
              hidden.add(group);
              return comment;
            });
    String bound;
    try {
      bound = ParameterHandler.substituteParameters(masked, parameters)._1();
    } catch (Exception misplaced) {
      // The same error, at the user's own positions.
      ParameterHandler.substituteParameters(
          replace(text, groups, group -> group.replaceAll("\\S", " ")), parameters);
      throw misplaced;
    }
    return Pattern.compile(comment, Pattern.LITERAL)
        .matcher(bound)
        .replaceAll(match -> Matcher.quoteReplacement(hidden.remove()));
  }

  private static String replace(String text, List<SizeGroup> groups, UnaryOperator<String> change) {
    int[] points = text.codePoints().toArray();
    StringBuilder result = new StringBuilder();
    int done = 0;
    for (SizeGroup group : groups) {
      result.append(new String(points, done, group.start() - done));
      done = group.stop() + 1;
      result.append(change.apply(new String(points, group.start(), done - group.start())));
    }
    return result.append(new String(points, done, points.length - done)).toString();
  }
}
