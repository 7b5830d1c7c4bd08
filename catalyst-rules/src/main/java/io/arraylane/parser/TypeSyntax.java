package io.arraylane.parser;

import io.arraylane.compat.Parsers;
import io.arraylane.compat.Scala;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.antlr.v4.runtime.ParserRuleContext;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.SqlBaseParser;
import org.apache.spark.sql.internal.VariableSubstitution;

/**
 * Adds {@code FLOAT[768]} and {@code ARRAY<FLOAT, 768>} to a session's parser, which still gets all
 * other text. A proxy, because each Spark adds methods to the interface.
 */
public final class TypeSyntax implements InvocationHandler {
  private static final String WITH_PARAMETERS = "parsePlanWithParameters";
  private static final Map<String, Function<SqlBaseParser, ParserRuleContext>> RULES =
      Map.of(
          "parsePlan",
          SqlBaseParser::compoundOrSingleStatement,
          WITH_PARAMETERS,
          SqlBaseParser::compoundOrSingleStatement,
          "parseQuery",
          SqlBaseParser::query,
          "parseExpression",
          SqlBaseParser::singleExpression,
          "parseDataType",
          SqlBaseParser::singleDataType,
          "parseTableSchema",
          SqlBaseParser::singleTableSchema,
          "parseRoutineParam",
          SqlBaseParser::singleRoutineParamList);

  private final ParserInterface delegate;

  private TypeSyntax(ParserInterface delegate) {
    this.delegate = delegate;
  }

  public static ParserInterface around(ParserInterface delegate) {
    return (ParserInterface)
        Proxy.newProxyInstance(
            TypeSyntax.class.getClassLoader(),
            new Class<?>[] {ParserInterface.class},
            new TypeSyntax(delegate));
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    Function<SqlBaseParser, ParserRuleContext> rule = RULES.get(method.getName());
    String text =
        rule == null ? null : new VariableSubstitution().substitute((String) arguments[0]);
    if (text == null
        || (text.indexOf('[') < 0
            && !(text.indexOf('<') >= 0 && text.toLowerCase(Locale.ROOT).contains("array")))) {
      return call(delegate, method, arguments);
    }
    List<SizeGroup> groups;
    try {
      groups = SizedTypeParser.findGroups(text, rule);
    } catch (Exception e) {
      if (!(e instanceof ParseException ours)) {
        throw e;
      }
      return delegateOrThrow(ours, method, arguments);
    }
    if (groups.isEmpty()) {
      return call(delegate, method, arguments);
    } else if (method.getName().equals(WITH_PARAMETERS)) {
      String bound = bindParameters(text, groups, arguments[1]);
      return new SizedTypeParser(
              bound.equals(text) ? groups : SizedTypeParser.findGroups(bound, rule))
          .parsePlan(bound);
    }

    return call(new SizedTypeParser(groups), method, text);
  }

  /**
   * Another extension may know the statement. If not, the error that lies further on is the real
   * one.
   */
  private Object delegateOrThrow(ParseException ours, Method method, Object[] arguments)
      throws Throwable {
    try {
      return call(delegate, method, arguments);
    } catch (ParseException theirs) {
      throw position(ours) > position(theirs) ? ours : theirs;
    }
  }

  private static long position(ParseException error) {
    long line = (Integer) Scala.optional(error.line()).orElse(0);
    return line << Integer.SIZE | (Integer) Scala.optional(error.startPosition()).orElse(0);
  }

  /** Spark finds the markers with its own grammar, so our groups pass through it as comments. */
  private static String bindParameters(String text, List<SizeGroup> groups, Object parameters) {
    String nonce = UUID.randomUUID().toString();
    List<String> hidden = new ArrayList<>();
    String bound;
    try {
      bound =
          Parsers.bindParameters(
              replace(
                  text,
                  groups,
                  group -> {
                    hidden.add(group);
                    return "/*" + nonce + "*/";
                  }),
              parameters);
    } catch (Exception misplaced) {
      // The same error, at the user's own positions.
      Parsers.bindParameters(
          replace(text, groups, group -> group.replaceAll("\\S", " ")), parameters);
      throw misplaced;
    }
    Iterator<String> next = hidden.iterator();
    return Pattern.compile("/*" + nonce + "*/", Pattern.LITERAL)
        .matcher(bound)
        .replaceAll(comment -> Matcher.quoteReplacement(next.next()));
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

  private static Object call(ParserInterface parser, Method method, Object... arguments)
      throws Throwable {
    try {
      return method.invoke(parser, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
