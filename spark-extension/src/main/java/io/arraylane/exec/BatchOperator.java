package io.arraylane.exec;

import io.arraylane.config.Settings;
import io.arraylane.eval.Workspace;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Scala;
import io.arraylane.kernel.Kernels;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/** An operator from batches to batches, in place of one of Spark's row operators. */
public abstract class BatchOperator extends PlanNode {
  private static final long serialVersionUID = 1L;

  /** Makes a task's step. It is sent to the executors, so it must not hold the plan. */
  interface StepFactory extends Serializable {
    BatchStep create(Workspace workspace);
  }

  final SparkPlan child;
  private BatchMetrics batchMetrics;
  private transient SparkPlan equivalent;

  BatchOperator(SparkPlan child, Object... arguments) {
    super(Stream.concat(Arrays.stream(arguments), Stream.of(child)).toArray());
    this.child = child;
  }

  /** One of Spark's operators with the same output, partitioning and order. */
  abstract SparkPlan rowEquivalent();

  abstract StepFactory steps(Kernels kernels);

  private SparkPlan equivalent() {
    if (equivalent == null) {
      equivalent = rowEquivalent();
    }
    return equivalent;
  }

  @Override
  public final Seq<Attribute> output() {
    return equivalent().output();
  }

  @Override
  public final Partitioning outputPartitioning() {
    return equivalent().outputPartitioning();
  }

  @Override
  public final Seq<SortOrder> outputOrdering() {
    return equivalent().outputOrdering();
  }

  @Override
  public final boolean supportsColumnar() {
    return true;
  }

  @Override
  public final scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(batchMetrics().byName());
  }

  private synchronized BatchMetrics batchMetrics() {
    if (batchMetrics == null) {
      batchMetrics = BatchMetrics.register(sparkContext());
    }
    return batchMetrics;
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    return new ColumnarToRowExec(this).execute();
  }

  @Override
  public final RDD<ColumnarBatch> doExecuteColumnar() {
    StepFactory steps = steps(Settings.kernels());
    BatchMetrics metrics = batchMetrics();
    int[] lists = listColumns();
    int batchBytes = Settings.batchBytes();
    return Partitions.map(
        child.executeColumnar(),
        ColumnarBatch.class,
        (partition, batches) -> new SlicedBatches(batches, steps, lists, batchBytes, metrics));
  }

  /** The positions, in the input, of the lists that this operator reads. */
  private int[] listColumns() {
    List<Attribute> columns = Scala.list(child.output());
    return IntStream.range(0, columns.size())
        .filter(
            i ->
                columns.get(i).dataType() instanceof ArrayType
                    && references().contains(columns.get(i)))
        .toArray();
  }
}
