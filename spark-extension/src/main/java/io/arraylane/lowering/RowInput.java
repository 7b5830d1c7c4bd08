package io.arraylane.lowering;

import io.arraylane.function.value.ValueCopier;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Scala;
import io.arraylane.vector.Validity;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.ScalarSubquery;

/** An input of a lowered expression that Spark computes, one row at a time. */
public final class RowInput {
  private RowInput() {}

  /** Whether the value is there already, and need not be computed. */
  static boolean isColumn(Expression node) {
    return node instanceof Attribute
        || node instanceof BoundReference
        || node instanceof NamedLambdaVariable
        || node instanceof ScalarSubquery;
  }

  static boolean isColumnOrField(Expression node) {
    return node instanceof GetStructField field ? isColumnOrField(field.child()) : isColumn(node);
  }

  /** Adds the one field of the row that Spark computes, or a failed row if Spark throws. */
  static void addOrFail(ValueCopier target, Supplier<InternalRow> computed) {
    InternalRow row;
    try {
      row = computed.get();
    } catch (Exception raisedAgainIfTheRowMatters) {
      Partitions.checkCancelled();
      target.add(Validity.FAILED);
      return;
    }
    target.add(row, 0);
  }

  /** Generated code, unless Spark falls back to its interpreter. */
  public static UnsafeProjection projection(List<Expression> bound) {
    UnsafeProjection projection = UnsafeProjection.create(Scala.seq(bound));
    projection.initialize(TaskContext.getPartitionId());
    return projection;
  }
}
