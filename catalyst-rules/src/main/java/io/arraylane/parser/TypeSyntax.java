package io.arraylane.parser;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.shim.Parsers;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkSqlParser;
import org.apache.spark.sql.internal.VariableSubstitution;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Adds {@code FLOAT[768]} and {@code ARRAY<FLOAT, 768>} to a session's parser, which still gets all
 * other text. It extends Spark's parser for the methods that a later Spark adds. A proxy would not
 * do: it wraps the exceptions that Scala does not declare.
 *
 * <p>One sits right over Spark's parser, so that other extensions see each statement first, and may
 * rewrite it or its plan. Another sits over the extensions that are listed before us, for those
 * that do not pass text on.
 */
public class TypeSyntax extends SparkSqlParser {
  interface Parse<T> {
    T with(ParserInterface parser, String text) throws ParseException;
  }

  interface ParseOurs<T> {
    T with(List<SizeGroup> groups, String text) throws ParseException;
  }

  /** Whether the text that this thread passed on has come down to a parser of ours. */
  private static final ThreadLocal<Boolean> ARRIVED = ThreadLocal.withInitial(() -> false);

  private final ParserInterface delegate;

  private final boolean isInnermost;

  private final Runnable onUse;

  TypeSyntax(ParserInterface delegate, boolean isInnermost, Runnable onUse) {
    this.delegate = delegate;
    this.isInnermost = isInnermost;
    this.onUse = onUse;
  }

  /** {@code onUse} runs before each parse, and so before the text is analysed. */
  public static void inject(SparkSessionExtensions extensions, Consumer<SparkSession> onUse) {
    Parsers.injectInnermost(
        extensions, (session, parser) -> around(parser, true, () -> onUse.accept(session)));
    extensions.injectParser(
        (session, parser) -> around(parser, false, () -> onUse.accept(session)));
  }

  private static ParserInterface around(
      ParserInterface delegate, boolean isInnermost, Runnable onUse) {
    if (delegate instanceof TypeSyntax) {
      return delegate;
    }
    return Parsers.bindsParametersAsText()
        ? ParameterizedTypeSyntax.create(delegate, isInnermost, onUse)
        : new TypeSyntax(delegate, isInnermost, onUse);
  }

  @Override
  public LogicalPlan parsePlan(String text) {
    return IndexSyntax.parse(text)
        .orElseGet(
            () ->
                route(text, SqlBaseParser::compoundOrSingleStatement, ParserInterface::parsePlan));
  }

  @Override
  public LogicalPlan parseQuery(String text) {
    return route(text, SqlBaseParser::query, ParserInterface::parseQuery);
  }

  @Override
  public Expression parseExpression(String text) {
    return route(text, SqlBaseParser::singleExpression, ParserInterface::parseExpression);
  }

  @Override
  public DataType parseDataType(String text) {
    return route(text, SqlBaseParser::singleDataType, ParserInterface::parseDataType);
  }

  @Override
  public StructType parseTableSchema(String text) {
    return route(text, SqlBaseParser::singleTableSchema, ParserInterface::parseTableSchema);
  }

  @Override
  public StructType parseRoutineParam(String text) {
    return route(text, SqlBaseParser::singleRoutineParamList, ParserInterface::parseRoutineParam);
  }

  @Override
  public TableIdentifier parseTableIdentifier(String text) {
    return forward(text, ParserInterface::parseTableIdentifier);
  }

  @Override
  public FunctionIdentifier parseFunctionIdentifier(String text) {
    return forward(text, ParserInterface::parseFunctionIdentifier);
  }

  @Override
  public Seq<String> parseMultipartIdentifier(String text) {
    return forward(text, ParserInterface::parseMultipartIdentifier);
  }

  private <T> T route(
      String text, Function<SqlBaseParser, ParserRuleContext> rule, Parse<T> parse) {
    return route(
        text,
        rule,
        parse,
        (groups, substituted) -> parse.with(new SizedTypeParser(groups), substituted));
  }

  final <T> T route(
      String original,
      Function<SqlBaseParser, ParserRuleContext> rule,
      Parse<T> theirs,
      ParseOurs<T> ours) {
    try {
      return choose(original, rule, theirs, ours);
    } catch (Exception e) {
      throw Errors.rethrow(
          e instanceof ParseException error ? SyntaxHints.addTo(error, original) : e);
    }
  }

  private <T> T choose(
      String original,
      Function<SqlBaseParser, ParserRuleContext> rule,
      Parse<T> theirs,
      ParseOurs<T> ours) {
    String text = new VariableSubstitution().substitute(original);
    boolean mayHaveSizes =
        text.indexOf('[') >= 0
            || (text.indexOf('<') >= 0 && text.toLowerCase(Locale.ROOT).contains("array"));
    List<SizeGroup> groups;
    try {
      groups = mayHaveSizes ? SizedTypeParser.findGroups(text, rule) : List.of();
    } catch (Exception e) {
      if (e instanceof ParseException error) {
        return forwardOrThrow(original, theirs, error);
      }
      throw e;
    }
    if (groups.isEmpty() && !isQuickerByUs(text)) {
      return forward(original, theirs);
    }
    Supplier<T> byUs = () -> forward(original, (unused, same) -> ours.with(groups, text));
    if (isInnermost) {
      ARRIVED.set(true);
      return byUs.get();
    }
    return throughOthers(() -> forward(original, theirs), byUs);
  }

  /** Whether to parse text without a size ourselves, which gives the plan that Spark's would. */
  private boolean isQuickerByUs(String text) {
    return delegate.getClass() == SparkSqlParser.class
        && NumberLists.mayBeOursIn(text)
        && !mayHaveParameters(text);
  }

  static boolean mayHaveParameters(String text) {
    return text.contains("?") || text.replace("::", "").contains(":");
  }

  /**
   * For text with a size. A parser that kept it from us either failed, or knows a statement of its
   * own, or took the size in {@code v::FLOAT[3]} for a subscript.
   */
  private static <T> T throughOthers(Supplier<T> byOthers, Supplier<T> byUs) {
    ARRIVED.set(false);
    T theirs;
    try {
      theirs = byOthers.get();
    } catch (Exception e) {
      if (ARRIVED.get()) {
        throw e;
      }
      return byUs.get();
    }
    if (ARRIVED.get()) {
      return theirs;
    }
    T ours = byUs.get();
    return theirs instanceof Command && theirs.getClass() != ours.getClass() ? theirs : ours;
  }

  private <T> T forward(String text, Parse<T> parse) {
    onUse.run();
    try {
      return parse.with(delegate, text);
    } catch (Exception e) {
      // Spark evaluates VALUES as it parses, and hides the cause of an error there.
      Errors.rethrowIfOurs(e.getCause(), "VALUES");
      throw Errors.rethrow(e);
    }
  }

  /**
   * Another extension may know the statement. If not, the error that lies further on is the real
   * one.
   */
  private <T> T forwardOrThrow(String text, Parse<T> parse, ParseException ours) {
    try {
      return parse.with(delegate, text);
    } catch (ParseException theirs) {
      throw Errors.rethrow(position(ours) > position(theirs) ? ours : theirs);
    }
  }

  private static long position(ParseException error) {
    long line = (Integer) Scala.optional(error.line()).orElse(0);
    return line << Integer.SIZE | (Integer) Scala.optional(error.startPosition()).orElse(0);
  }
}
