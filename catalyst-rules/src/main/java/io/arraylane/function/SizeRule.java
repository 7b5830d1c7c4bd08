package io.arraylane.function;

import io.arraylane.interop.Trees;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;

/**
 * Which sizes of its arguments an expression may repeat in the type of its result. Most expressions
 * derive that type from their arguments' types, so a size is kept out of it by hiding it from them.
 */
public enum SizeRule {
  /** Every size in the result's type holds. */
  KEEPS_ALL,
  /** The result has some of a list's elements, each whole: only the list's own size is lost. */
  KEEPS_ELEMENTS,
  /** Nothing is known, so the expression gets plain lists. */
  KEEPS_NONE;

  /** The expression, with the sizes that it may not repeat hidden in its arguments. */
  public Expression applyTo(Expression call) {
    return this == KEEPS_ALL ? call : Trees.mapChildren(call, this::hideSizes);
  }

  /** Whether the node is resolved, and has a type with a size in it. */
  public static boolean claimsSizes(Expression node) {
    try {
      return node.resolved() && Sizes.any(node.dataType());
    } catch (Exception hasNoType) {
      // Such as a window's frame, or a part of a command.
      return false;
    }
  }

  private Expression hideSizes(Expression argument) {
    if (argument instanceof LambdaFunction || !claimsSizes(argument)) {
      return argument;
    }
    return this == KEEPS_ELEMENTS
        ? Relabel.to(Sizes.eraseOuter(argument.dataType()), argument)
        : Relabel.erase(argument);
  }
}
