package io.arraylane.analysis;

import io.arraylane.compat.Casts;
import io.arraylane.compat.Scala;
import io.arraylane.compat.Trees;
import io.arraylane.expression.ListText;
import io.arraylane.expression.SizeCheck;
import io.arraylane.type.Sizes;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAlias;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Completes the casts to ARRAY(N): Spark's own ignores sizes, and cannot read text. */
final class CheckCasts {
  private CheckCasts() {}

  static Expression rewrite(Expression node) {
    if (node instanceof Cast cast && cast.childrenResolved() && Sizes.any(cast.dataType())) {
      return rewrite(SizeCheck.ofCast(cast));
    } else if (node instanceof SizeCheck check
        && check.child(0) instanceof Cast cast
        && cast.childrenResolved()
        && Casts.isExplicit(cast)) {
      return check.withNewChildren(Scala.seqOf(ListText.readIfText(cast)));
    }
    return node;
  }

  /** As in Spark, the cast of a column keeps the column's name. */
  static Expression keepName(Expression node) {
    return node instanceof UnresolvedAlias alias
            && alias.child() instanceof SizeCheck check
            && check.operand() instanceof UnresolvedAttribute column
        ? Trees.alias(check, column.nameParts().last())
        : node;
  }
}
