package io.arraylane.planning;

import io.arraylane.interop.ExpressionNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.Lowering;
import io.arraylane.lowering.RowPlacement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.BinaryOperator;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.DivModLike;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.RoundBase;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;

/** Takes the parts of an operator's expressions that can run in batches out of them. */
final class Hoisting {
  private final List<Expression> columns = new ArrayList<>();

  /** The expression with a new column for each such part. */
  Expression rewrite(Expression node) {
    if (RowPlacement.isPlaced(node) || !Trees.any(node, Lowering::isWorthABatch)) {
      return node;
    }
    if (!(node instanceof NamedExpression) && UseBatches.lowers(node)) {
      Alias column = Trees.alias(node, "batched");
      columns.add(column);
      return column.toAttribute();
    }
    List<Expression> children = Trees.children(node);
    int sure = surelyEvaluated(node, children);
    return node.withNewChildren(
        Scala.seq(
            IntStream.range(0, children.size())
                .mapToObj(i -> i < sure ? rewrite(children.get(i)) : children.get(i))
                .toList()));
  }

  List<Expression> columns() {
    return columns;
  }

  /** How many of its first children a node evaluates for every row. Only those may raise errors. */
  private static int surelyEvaluated(Expression node, List<Expression> children) {
    if (node instanceof TryEval
        || node instanceof LambdaFunction
        || node instanceof DivModLike
        || node instanceof Pmod) {
      return 0;
    } else if (node instanceof CreateNamedStruct
        || node instanceof CreateArray
        || node instanceof Concat) {
      return children.size();
    }
    boolean takesFirst =
        node instanceof UnaryExpression
            || node instanceof BinaryOperator
            || node instanceof ConditionalExpression
            || node instanceof HigherOrderFunction
            || node instanceof ExpressionNode
            || node instanceof GetArrayItem
            || node instanceof RoundBase;
    return takesFirst ? 1 : 0;
  }
}
