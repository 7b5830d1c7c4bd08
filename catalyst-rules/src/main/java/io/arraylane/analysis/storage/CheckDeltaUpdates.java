package io.arraylane.analysis.storage;

import io.arraylane.function.cast.SizeCheck;
import io.arraylane.interop.Trees;
import io.arraylane.shim.DeltaLake;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Checks the values that Delta's UPDATE and MERGE assign, which never become one of Spark's writes.
 * It runs after the analyzer, because {@code DeltaTable.merge} goes around that.
 */
public final class CheckDeltaUpdates {
  private CheckDeltaUpdates() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    return DeltaLake.mapEvolvedSchema(
        DeltaLake.mapAssignments(plan, CheckDeltaUpdates::check), CheckDeltaUpdates::markHints);
  }

  /**
   * A column or field that MERGE adds comes with its source's keys, which bind only if the source
   * declares them. For those that the table already has, Delta keeps the table's metadata.
   */
  private static StructType markHints(StructType evolved, LogicalPlan source) {
    List<StructField> sources =
        StampSizes.declaredOutput(source).stream().map(Trees::field).toList();
    return StoredSizes.mapKeyed(
        evolved,
        field ->
            Destination.named(sources, field.name())
                .map(from -> Destination.withSizesByName(from.dataType(), field.dataType()))
                .map(declared -> StoredSizes.forTable(Nesting.withType(field, declared)))
                .map(marked -> Nesting.withType(marked, Sizes.erase(marked.dataType())))
                .orElse(field));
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
