package io.arraylane.analysis.storage;

import io.arraylane.function.cast.SizeCheck;
import io.arraylane.interop.Trees;
import io.arraylane.shim.DeltaLake;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.DataType;

/**
 * Checks the values that Delta's UPDATE and MERGE assign, which never become one of Spark's writes.
 * It runs after the analyzer, because {@code DeltaTable.merge} goes around that.
 */
public final class CheckDeltaUpdates {
  private CheckDeltaUpdates() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    return DeltaLake.mapAssignments(plan, CheckDeltaUpdates::check);
  }

  private static Expression check(Attribute column, Expression value) {
    DataType declared =
        Destination.withSizesByName(StoredSizes.declared(Trees.field(column)), value.dataType());
    boolean isUnchanged = value instanceof Attribute same && same.exprId().equals(column.exprId());
    return isUnchanged || !Sizes.any(declared)
        ? value
        : SizeCheck.of("column " + QuotingUtils.quoteIdentifier(column.name()), value, declared);
  }
}
