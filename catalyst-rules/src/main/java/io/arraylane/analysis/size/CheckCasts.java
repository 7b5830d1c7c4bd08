package io.arraylane.analysis.size;

import io.arraylane.function.cast.SizeCheck;
import io.arraylane.function.cast.TextCasts;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Sizes;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Completes the casts to ARRAY(N): Spark's own ignores sizes, and cannot read text. */
public final class CheckCasts {
  private CheckCasts() {}

  static Expression rewrite(Expression node) {
    if (node instanceof Cast cast && cast.childrenResolved() && Sizes.any(cast.dataType())) {
      return rewrite(SizeCheck.ofCast(cast));
    } else if (SizeCheck.checkedBy(node).orElse(null) instanceof Cast cast
        && cast.childrenResolved()
        && Casts.isExplicit(cast)) {
      return node.withNewChildren(Scala.seqOf(TextCasts.readIfText(cast)));
    }
    return node;
  }

  /** As in Spark, the cast of a column keeps the column's name. */
  public static Expression keepName(Expression node) {
    return node instanceof UnresolvedAlias alias
            && SizeCheck.operandOf(alias.child()).orElse(null) instanceof UnresolvedAttribute column
        ? Trees.alias(alias.child(), column.nameParts().last())
        : node;
  }
}
