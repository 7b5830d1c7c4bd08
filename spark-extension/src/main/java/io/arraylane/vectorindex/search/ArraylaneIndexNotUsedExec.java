package io.arraylane.vectorindex.search;

import io.arraylane.interop.PlanNode;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/** Passes a join's rows on, and tells EXPLAIN why the join has not used its table's index. */
public final class ArraylaneIndexNotUsedExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private final SparkPlan child;

  public ArraylaneIndexNotUsedExec(String reason, SparkPlan child) {
    super(reason, child);
    this.reason = reason;
    this.child = child;
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }

  @Override
  public String simpleString(int maxFields) {
    return nodeName() + " " + reason;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child.execute();
  }
}
