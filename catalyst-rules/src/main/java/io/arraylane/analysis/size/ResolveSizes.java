package io.arraylane.analysis.size;

import io.arraylane.function.Call;
import io.arraylane.function.LambdaCall;
import io.arraylane.function.array.ListOperator;
import io.arraylane.function.embedding.EmbeddingSum;
import io.arraylane.interop.ExpressionNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Sizes;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.SQLScalarFunction;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.VariableReference;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.UnionLoopRef;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/**
 * Carries declared sizes up a plan, in its types. Spark may have resolved an operator before the
 * sizes below it were known, so each is first told them, and then has its expressions mended.
 */
public final class ResolveSizes extends SizeTracer {
  private final UnaryOperator<LogicalPlan> onInput;
  private final UnaryOperator<LogicalPlan> onOutput;

  private ResolveSizes(UnaryOperator<LogicalPlan> onInput, UnaryOperator<LogicalPlan> onOutput) {
    this.onInput = onInput;
    this.onOutput = onOutput;
  }

  /**
   * Storage joins the same pass. Both hooks get each operator whose children are resolved.
   *
   * @param onInput brings stored sizes in, before the operator is mended
   * @param onOutput takes sizes out to storage, after it
   */
  public static LogicalPlan rewrite(
      LogicalPlan plan, UnaryOperator<LogicalPlan> onInput, UnaryOperator<LogicalPlan> onOutput) {
    return plan.analyzed()
        ? plan
        : SizeHints.show(ClaimedOutput.shown(new ResolveSizes(onInput, onOutput).visit(plan)));
  }

  @Override
  DataType of(Expression value) {
    return value.dataType();
  }

  @Override
  LogicalPlan visitChild(LogicalPlan child) {
    // A table's cached relation may have been marked by a command that did not read its sizes.
    LogicalPlan visited =
        child.analyzed() && !(child instanceof LogicalRelation) ? child : visit(child);
    LogicalPlan parent = ancestors().findFirst().orElseThrow();
    boolean readsClaims = parent instanceof Project || parent instanceof Union;
    return readsClaims || (isBelowCommand() && !(visited instanceof Union))
        ? visited
        : ClaimedOutput.shown(visited);
  }

  /** A command expects its target table right below it, or below an alias. */
  private boolean isBelowCommand() {
    return ancestors().dropWhile(SubqueryAlias.class::isInstance).findFirst().orElse(null)
        instanceof Command;
  }

  @Override
  LogicalPlan visitExpressions(LogicalPlan node) {
    return mendExpressions(onInput.apply(node));
  }

  @Override
  LogicalPlan visitOutput(LogicalPlan node, List<List<DataType>> sources) {
    return onOutput.apply(mendOutput(node, sources));
  }

  private static LogicalPlan mendExpressions(LogicalPlan node) {
    List<Attribute> inputs =
        Scala.list(node.children()).stream().flatMap(ResolveSizes::visibleColumns).toList();
    if (inputs.stream().noneMatch(column -> Sizes.any(column.dataType()))
        && !node.expressions().exists(root -> Trees.any(root, ResolveSizes::mayBringSizes))) {
      return node;
    }
    return Trees.mapExpressions(
        ClaimedOutput.retype(node, inputs), root -> Trees.up(root, ResolveSizes::mend));
  }

  /** HAVING and ORDER BY also see the input of the aggregate below them. */
  private static Stream<Attribute> visibleColumns(LogicalPlan child) {
    Stream<Attribute> own = ClaimedOutput.of(child).stream();
    return child instanceof Aggregate aggregate
        ? Stream.concat(Trees.output(aggregate.child()).stream(), own)
        : own;
  }

  private static boolean mayBringSizes(Expression node) {
    boolean hasOwnType =
        node instanceof Cast
            || node instanceof Literal
            || node instanceof AttributeReference
            || node instanceof OuterReference
            || node instanceof VariableReference
            || node instanceof SubqueryExpression
            || node instanceof UserDefinedExpression
            || node instanceof SQLScalarFunction;
    boolean addsLists =
        (node instanceof Sum || node instanceof Average)
            && node.childrenResolved()
            && node.children().head().dataType() instanceof ArrayType;
    return node instanceof ExpressionNode
        || addsLists
        || ListOperator.replaces(node)
        || (hasOwnType && (node instanceof Cast || node.resolved()) && Sizes.any(node.dataType()));
  }

  static Expression mend(Expression node) {
    Expression bound =
        node instanceof Call call
            ? (call instanceof LambdaCall withLambda ? withLambda.coerced() : call).rebind()
            : node instanceof EmbeddingSum sum ? sum.rebind() : node;
    return EraseUncertainSizes.rewrite(
        OverloadBuiltIns.rewrite(CheckCasts.rewrite(ExplainValues.release(bound))));
  }

  /** These operators hold their output's types themselves. */
  private static LogicalPlan mendOutput(LogicalPlan node, List<List<DataType>> sources) {
    if (!sources.isEmpty()) {
      return ClaimedOutput.retype(node, ClaimedOutput.common(Trees.output(node), sources));
    } else if (node instanceof UnionLoopRef) {
      // A later step of the recursion may differ from the first.
      return ClaimedOutput.retype(
          node,
          Trees.output(node).stream()
              .map(column -> column.withDataType(Sizes.erase(column.dataType())))
              .toList());
    }
    return KeepViewSizes.restore(node);
  }
}
