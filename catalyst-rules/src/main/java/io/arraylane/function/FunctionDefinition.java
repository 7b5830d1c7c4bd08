package io.arraylane.function;

import io.arraylane.function.argument.Arguments;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.errors.QueryCompilationErrors;

/**
 * One entry of the {@code FunctionCatalogue}: a name in SQL, its help, and how a call of it binds.
 *
 * @param usage the signature and what it returns, with {@code _FUNC_} for the name
 * @param example a query, with {@code _FUNC_} for the name
 * @param result what {@code spark-sql} prints for the example
 * @param binder checks the arguments, and makes the expression: usually a {@link Call}. Their
 *     number has been checked, and all but a lambda are resolved.
 */
public record FunctionDefinition(
    String name,
    int minArguments,
    int maxArguments,
    String usage,
    String example,
    String result,
    Function<Arguments, Expression> binder) {
  public static final int UNBOUNDED = Integer.MAX_VALUE;

  /** The same function under another name. */
  public FunctionDefinition as(String alias) {
    return new FunctionDefinition(
        alias, minArguments, maxArguments, usage, example, result, binder);
  }

  public Expression build(List<Expression> arguments) {
    if (arguments.size() < minArguments || arguments.size() > maxArguments) {
      List<Object> expected =
          maxArguments == UNBOUNDED
              ? List.of("> " + (minArguments - 1))
              : IntStream.rangeClosed(minArguments, maxArguments).<Object>mapToObj(n -> n).toList();
      throw Errors.rethrow(
          QueryCompilationErrors.wrongNumArgsError(
              name, Scala.seq(expected), arguments.size(), "", "", ""));
    }
    if (arguments.stream().anyMatch(NamedArgumentExpression.class::isInstance)) {
      throw Errors.rethrow(QueryCompilationErrors.namedArgumentsNotSupported(name));
    }
    Expression bound = binder.apply(new Arguments(name, arguments));
    // A CTE or VALUES copies the result's type before any rule could correct it.
    return bound instanceof Call call ? call.withCertainSizes() : bound;
  }

  /** What DESCRIBE FUNCTION shows. */
  public ExpressionInfo info() {
    String examples = "\n    Examples:\n      > %s;\n       %s\n  ".formatted(example, result);
    return new ExpressionInfo(
        FunctionDefinition.class.getName(),
        null,
        name,
        usage,
        "",
        examples,
        "",
        "array_funcs",
        "",
        "",
        "built-in");
  }
}
