package io.arraylane.analysis.registry;

import io.arraylane.function.cast.MllibVector;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;

/**
 * The arguments of a call of a {@link TableFunction}, by name. One that is NULL counts as left out.
 * SQL writes a list as {@code array(...)}, and an expression of the tables' columns as a string.
 */
public final class TableArguments {
  private static final Pattern DIRECTION =
      Pattern.compile("(?is)(.*?)(?:\\s+(ASC|DESC))?(?:\\s+NULLS\\s+(FIRST|LAST))?\\s*");

  private final TableFunction function;
  private final Map<String, List<Expression>> values = new HashMap<>();

  TableArguments(TableFunction function, List<Expression> written, boolean mayRepeat) {
    this.function = function;
    List<String> parameters = function.parameters();
    for (int at = 0; at < written.size(); at++) {
      Expression value = written.get(at);
      String name = at < parameters.size() ? parameters.get(at) : "";
      if (value instanceof NamedArgumentExpression named) {
        name = named.key().toLowerCase(Locale.ROOT);
        value = named.value();
      }
      require(
          parameters.contains(name) && (mayRepeat || !has(name)),
          "it takes %s, each at most once",
          parameters);
      if (!(value instanceof Literal literal && literal.value() == null)) {
        values.computeIfAbsent(name, absent -> new ArrayList<>()).add(value);
      }
    }
    parameters
        .subList(0, function.required())
        .forEach(name -> require(has(name), "%s is required", name));
  }

  /** An error that names the function; write {@code throw}. */
  public RuntimeException refusal(String message) {
    return Errors.atAnalysis(function.name(), message);
  }

  public void require(boolean holds, String otherwise, Object... details) {
    if (!holds) {
      throw refusal(otherwise.formatted(details));
    }
  }

  public boolean has(String name) {
    return values.containsKey(name);
  }

  /** The resolved plan of a {@code TABLE(...)}. */
  public LogicalPlan table(String name) {
    if (values.get(name).get(0) instanceof FunctionTableSubqueryArgumentExpression table
        && !table.hasRepartitioning()
        && table.children().isEmpty()) {
      return table.plan();
    }
    throw refusal(
        "%s must be TABLE(name) or TABLE(query), with no partitioning and no outer column"
            .formatted(name.equals(function.parameters().get(0)) ? "the first argument" : name));
  }

  /** The argument as it was passed. Spark may still have to resolve it. */
  public Expression value(String name) {
    return revealed(values.get(name).get(0));
  }

  public String text(String name, String otherwise) {
    return has(name)
        ? constant(value(name), name, StringType.class, "string").toString()
        : otherwise;
  }

  public long integer(String name, long otherwise) {
    return has(name)
        ? ((Number) constant(value(name), name, IntegralType.class, "integer")).longValue()
        : otherwise;
  }

  public double number(String name) {
    constant(value(name), name, NumericType.class, "number");
    return (Double) Casts.of(value(name), DataTypes.DoubleType).eval(null);
  }

  /** The argument {@code recall}, which is 1 for an exact search. */
  public double recall() {
    double recall = has("recall") ? number("recall") : 1;
    require(
        recall > 0 && recall <= 1,
        "recall must be above 0 and at most 1, such as 0.95, but is %s",
        recall);
    return recall;
  }

  /** Whether each of the argument's values is a string. */
  public boolean isText(String name) {
    return items(name).stream().allMatch(item -> isConstant(item, StringType.class));
  }

  /** One string or a list of them. It is empty if the argument was left out. */
  public List<String> texts(String name) {
    return items(name).stream()
        .map(item -> constant(item, name, StringType.class, "string").toString())
        .toList();
  }

  /** Unresolved expressions, each passed as such or as SQL text. */
  public List<Expression> expressions(String name) {
    return items(name).stream()
        .map(item -> isConstant(item, StringType.class) ? parse(item.eval(null).toString()) : item)
        .toList();
  }

  /** Sort keys over the table, each an expression, a name, or text such as {@code a DESC, b}. */
  public List<SortOrder> order(String name, LogicalPlan table) {
    List<SortOrder> keys = new ArrayList<>();
    for (Expression item : items(name)) {
      if (!isConstant(item, StringType.class)) {
        keys.add(item instanceof SortOrder key ? key : Trees.sortKey(item, true, true));
        continue;
      }
      String text = item.eval(null).toString();
      exactly(text, table)
          .ifPresentOrElse(
              column -> keys.add(Trees.sortKey(column, true, true)),
              () -> keys.addAll(parseOrder(name, text, table)));
    }
    return keys;
  }

  /**
   * A column of the table, or a field of one.
   *
   * @param parameter what the error calls the argument that gave the name
   */
  public Expression column(String parameter, String name, LogicalPlan table) {
    return find(name, table)
        .orElseThrow(
            () ->
                refusal(
                    "%s must name one column, but there is no column %s among %s"
                        .formatted(parameter, name, List.of(table.schema().fieldNames()))));
  }

  /** The columns that the argument names. */
  public List<Expression> columns(String parameter, LogicalPlan table) {
    return texts(parameter).stream().map(name -> column(parameter, name, table)).toList();
  }

  /** A column of lists or of BINARY. MLlib's vectors are read as lists of DOUBLE. */
  public Expression vector(String name, LogicalPlan table) {
    Expression column = MllibVector.asList(column("vector", name, table));
    require(
        column.dataType() instanceof ArrayType || column.dataType() instanceof BinaryType,
        "%s must be an array of numbers, but is %s",
        name,
        column.dataType().simpleString());
    return column;
  }

  /** The column of exactly this name, or else the one that SQL would take. */
  private static Optional<Expression> find(String name, LogicalPlan table) {
    return exactly(name, table)
        .or(
            () ->
                Scala.optional(table.resolveQuoted(name, SQLConf.get().resolver()))
                    .map(found -> Trees.unaliased((Expression) found)));
  }

  /** The column of exactly this name, dots and all. */
  public static Optional<Expression> exactly(String name, LogicalPlan table) {
    return Scala.optional(table.resolve(Scala.seqOf(name), SQLConf.get().resolver()))
        .map(Expression.class::cast);
  }

  /** Spark has no parser for sort keys alone. A comma ends a key if the text before it parses. */
  private List<SortOrder> parseOrder(String parameter, String text, LogicalPlan table) {
    List<SortOrder> keys = new ArrayList<>();
    for (int start = 0, end = -1; end < text.length(); ) {
      end = (text + ",").indexOf(',', end + 1);
      Matcher parts = DIRECTION.matcher(text.substring(start, end));
      require(parts.matches(), "%s is no sort order: %s", parameter, text);
      Expression key;
      try {
        key = parse(parts.group(1));
      } catch (Exception error) {
        if (error instanceof ParseException && end < text.length()) {
          continue;
        }
        throw error;
      }
      boolean ascends = !"DESC".equalsIgnoreCase(parts.group(2));
      keys.add(
          Trees.sortKey(
              key instanceof UnresolvedAttribute name ? column(parameter, name.name(), table) : key,
              ascends,
              parts.group(3) == null ? ascends : parts.group(3).equalsIgnoreCase("FIRST")));
      start = end + 1;
    }
    return keys;
  }

  private List<Expression> items(String name) {
    return values.getOrDefault(name, List.of()).stream()
        .flatMap(
            value ->
                value instanceof CreateArray list
                    ? Trees.children(list).stream()
                    : Stream.of(revealed(value)))
        .toList();
  }

  private static Expression revealed(Expression value) {
    return value instanceof Opaque hidden ? (Expression) hidden.value : value;
  }

  private static Expression parse(String text) {
    try {
      return SparkSession.active().sessionState().sqlParser().parseExpression(text);
    } catch (ParseException error) {
      throw Errors.rethrow(error);
    }
  }

  private static boolean isConstant(Expression value, Class<?> type) {
    return value.resolved()
        && value.foldable()
        && type.isInstance(value.dataType())
        && value.eval(null) != null;
  }

  private Object constant(Expression value, String name, Class<?> type, String kind) {
    require(isConstant(value, type), "%s must be a constant %s", name, kind);
    return value.eval(null);
  }
}
