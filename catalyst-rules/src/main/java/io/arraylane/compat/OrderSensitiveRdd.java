package io.arraylane.compat;

import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;

/**
 * Its parent's rows, with word to Spark that they differ if the parent's input comes in another
 * order.
 */
final class OrderSensitiveRdd<T> extends RDD<T> {
  private static final long serialVersionUID = 1L;

  private final RDD<T> rows;

  OrderSensitiveRdd(RDD<T> rows) {
    super(rows, rows.elementClassTag());
    this.rows = rows;
  }

  @Override
  public Partition[] getPartitions() {
    return rows.partitions();
  }

  @Override
  public scala.collection.Iterator<T> compute(Partition partition, TaskContext task) {
    return rows.iterator(partition, task);
  }

  @Override
  public scala.Enumeration.Value getOutputDeterministicLevel() {
    return rows.outputDeterministicLevel().equals(DeterministicLevel.DETERMINATE())
        ? DeterministicLevel.DETERMINATE()
        : DeterministicLevel.INDETERMINATE();
  }
}
