package io.arraylane.analysis.size;

import io.arraylane.function.array.ArrayLength;
import io.arraylane.function.array.ListOperator;
import io.arraylane.function.cast.SizedTypeOf;
import io.arraylane.function.embedding.EmbeddingSum;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Sizes;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.TypeOf;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;

/** Gives four of Spark's functions, and its arithmetic, a meaning for the lists that it refuses. */
public final class OverloadBuiltIns {
  private OverloadBuiltIns() {}

  /** Whether the node is one of these functions, and does not take its argument as it is now. */
  public static boolean awaitsSize(Expression node) {
    return isOverloaded(node) && !node.resolved();
  }

  private static boolean isOverloaded(Expression node) {
    return (node instanceof Length
            || node instanceof TypeOf
            || node instanceof Sum
            || node instanceof Average)
        && node.childrenResolved();
  }

  static Expression rewrite(Expression node) {
    if (ListOperator.replaces(node)) {
      return ListOperator.of(node);
    } else if (!isOverloaded(node)) {
      return node;
    }
    Expression argument = node.children().head();
    if (node instanceof TypeOf) {
      return Sizes.any(argument.dataType()) ? SizedTypeOf.of(argument) : node;
    } else if (node instanceof Length) {
      return argument.dataType() instanceof FixedArrayType
          ? ArrayLength.of(node.prettyName(), argument)
          : node;
    }
    return EmbeddingSum.of(node instanceof Average, argument).orElse(node);
  }
}
