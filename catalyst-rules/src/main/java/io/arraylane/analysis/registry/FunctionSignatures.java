package io.arraylane.analysis.registry;

import io.arraylane.analysis.size.OverloadBuiltIns;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.shim.Parsers;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.SQLFunctionExpression;
import org.apache.spark.sql.catalyst.analysis.SQLFunctionNode;
import org.apache.spark.sql.catalyst.catalog.SQLFunction;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.CreateSQLFunctionCommand;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/**
 * Sizes in the signature of a SQL function. Spark rebuilds the signature's types without them, so
 * they are stored in a comment after the body: {@code arraylane.sizes: 3;0,2|2} gives those of two
 * parameters and a result, with a number for each list in each type.
 */
final class FunctionSignatures {
  private static final String LABEL = "/* arraylane.sizes: ";
  private static final Pattern COMMENT =
      Pattern.compile(Pattern.quote(LABEL) + "([0-9,;]*)\\|([0-9,;]*) \\*/");

  private FunctionSignatures() {}

  static LogicalPlan store(LogicalPlan plan) {
    if (!(plan instanceof CreateSQLFunctionCommand create)) {
      return plan;
    }
    List<DataType> parameters =
        Scala.optional(create.inputParamText())
            .map(Parsers::parseParameters)
            .map(Nesting::parts)
            .orElse(List.of());
    String returns = create.returnTypeText();
    List<DataType> results =
        returns.isEmpty() || returns.equalsIgnoreCase("table")
            ? List.of()
            : create.isTableFunc()
                ? Nesting.parts(Parsers.parseParameters(returns))
                : List.of(Parsers.parseDataType(returns));
    if (Stream.concat(parameters.stream(), results.stream()).noneMatch(Sizes::any)) {
      return plan;
    }
    Option<String> body = create.exprText().isDefined() ? create.exprText() : create.queryText();
    String commented =
        "%s %s%s|%s */".formatted(body.get(), LABEL, encode(parameters), encode(results));
    return Trees.mapFields(
        plan, Option.class, field -> field.equals(body) ? Option.apply(commented) : field);
  }

  /** In the plan that Spark makes for a call, before it is resolved. */
  static LogicalPlan restore(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    } else if (plan instanceof SQLFunctionNode call) {
      return plan.mapChildren(
          alias ->
              alias.mapChildren(
                  body -> restore(body, Scala.optional(call.function().queryText()))));
    }
    return restore(plan, bodyText(plan));
  }

  /**
   * Spark puts a function's body, and so its sizes, in place of a call only once the operator is
   * resolved. One that waits for a size, as {@code length(f(x))} does, is told it beforehand.
   */
  static LogicalPlan showResults(LogicalPlan plan) {
    return plan.containsPattern(TreePattern.SQL_FUNCTION_EXPRESSION())
        ? plan.resolveExpressions(
            Scala.total(node -> OverloadBuiltIns.awaitsSize(node) ? showResults(node) : node))
        : plan;
  }

  private static Expression showResults(Expression node) {
    if (node instanceof Relabel && node.children().head() instanceof SQLFunctionExpression) {
      return node;
    }
    if (!(node instanceof SQLFunctionExpression call)) {
      return Trees.mapChildren(node, FunctionSignatures::showResults);
    }
    SQLFunction function = call.function();
    return comment(Scala.optional(function.exprText().orElse(function::queryText)))
        .map(sizes -> decode(call.dataType(), numbers(sizes.group(2))))
        .filter(Sizes::any)
        .<Expression>map(sized -> new Relabel(call, sized))
        .orElse(call);
  }

  private static Optional<Matcher> comment(Optional<String> body) {
    return body.filter(text -> text.endsWith("*/") && text.contains(LABEL))
        .map(text -> COMMENT.matcher(text.substring(text.lastIndexOf(LABEL))))
        .filter(Matcher::matches);
  }

  private static LogicalPlan restore(LogicalPlan plan, Optional<String> body) {
    Matcher sizes = comment(body).orElse(null);
    if (sizes == null) {
      return plan;
    }
    LogicalPlan withParameters =
        plan.resolveOperatorsUp(
            Scala.total(node -> isParameters(node) ? declare(node, sizes.group(1)) : node));
    return withParameters instanceof Project
        ? declare(withParameters, sizes.group(2))
        : withParameters;
  }

  /** Spark wraps a body in nodes of its own, which were not parsed from the body's text. */
  private static Optional<String> bodyText(LogicalPlan plan) {

    TreeNode<?> body = null;
    if (plan instanceof LateralJoin join && isParameters(join.left())) {
      body = join.right().plan();
    } else if (plan instanceof Project results
        && results.projectList().size() == 1
        && (isParameters(results.child()) || results.child() instanceof OneRowRelation)) {
      Expression value = Trees.unaliased((Expression) results.projectList().head());
      value = value instanceof Cast cast && !Casts.isExplicit(cast) ? cast.child() : value;
      body = value instanceof ScalarSubquery query ? query.plan() : value;
    }
    return Optional.ofNullable(body)
        .flatMap(node -> Scala.optional(node.origin().sqlText()))
        .filter(text -> !plan.origin().sqlText().contains(text));
  }

  private static boolean isParameters(LogicalPlan node) {
    return node instanceof Project columns
        && columns.child() instanceof OneRowRelation
        && columns
            .projectList()
            .forall(each -> each instanceof Alias alias && alias.qualifier().nonEmpty());
  }

  /**
   * Gives the sizes to the casts, or to the NULLs that stand for arguments when a function is made.
   */
  private static LogicalPlan declare(LogicalPlan columns, String encoded) {
    Iterator<String> each = List.of(encoded.split(";", -1)).iterator();
    return Trees.mapExpressions(
        columns,
        column -> {
          Iterator<Long> sizes = numbers(each.hasNext() ? each.next() : "");
          return Trees.mapChildren(
              column,
              value ->
                  value instanceof Cast || value instanceof Literal
                      ? Trees.mapFields(value, DataType.class, type -> decode(type, sizes))
                      : value);
        });
  }

  private static Iterator<Long> numbers(String encoded) {
    return Pattern.compile("[0-9]{1,6}")
        .matcher(encoded)
        .results()
        .map(digits -> Long.valueOf(digits.group()))
        .iterator();
  }

  private static String encode(List<DataType> types) {
    return types.stream()
        .map(type -> sizes(type).map(String::valueOf).collect(Collectors.joining(",")))
        .collect(Collectors.joining(";"));
  }

  private static Stream<Integer> sizes(DataType type) {
    Stream<Integer> own =
        type instanceof ArrayType ? Stream.of(FixedArrayType.sizeOf(type)) : Stream.empty();
    return Stream.concat(own, Nesting.parts(type).stream().flatMap(FunctionSignatures::sizes));
  }

  private static DataType decode(DataType type, Iterator<Long> sizes) {
    long size = type instanceof ArrayType && sizes.hasNext() ? sizes.next() : 0;
    return StoredSizes.withSize(Nesting.mapParts(type, (i, part) -> decode(part, sizes)), size);
  }
}
