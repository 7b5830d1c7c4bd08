package io.arraylane.planning;

import io.arraylane.dedup.ArraylaneDuplicatesExec;
import io.arraylane.interop.Scala;
import io.arraylane.plan.FindDuplicates;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/** Plans de-duplication. */
final class DuplicatesStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    return plan instanceof FindDuplicates find
        ? Scala.seqOf(
            new ArraylaneDuplicatesExec(
                find.rule,
                find.input,
                find.columns,
                find.taken,
                find.output(),
                planLater(find.child)))
        : Scala.seqOf();
  }
}
