package io.arraylane.interop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.PartitionEvaluator;
import org.apache.spark.PartitionEvaluatorFactory;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.reflect.ClassTag;

/** Runs Java code on each partition of an RDD. */
public final class Partitions {
  private Partitions() {}

  /** What a task does. It is sent to the executors. */
  public interface Work<I, O> extends Serializable {
    Iterator<O> apply(int partition, Iterator<I> input);
  }

  /** Unlike {@code mapPartitions}, this does not serialise the work once more just to check it. */
  public static <I, O> RDD<O> map(RDD<I> input, Class<O> output, Work<I, O> work) {
    return input.mapPartitionsWithEvaluator(new Factory<>(work), ClassTag.apply(output));
  }

  /** Each row lasts until the next, and its lists stay where they are. */
  public static RDD<InternalRow> rowsOf(RDD<ColumnarBatch> batches) {
    return map(
        batches,
        InternalRow.class,
        (partition, input) -> Iterators.flatten(input, ColumnarBatch::rowIterator));
  }

  /** Whether a retried task may get its rows in another order. */
  public static boolean isUnordered(RDD<?> rows) {
    return !rows.outputDeterministicLevel().equals(DeterministicLevel.DETERMINATE());
  }

  /**
   * Brings every item to the driver, in the order of the partitions. Items must be {@link
   * Serializable}. They travel as bytes, so that Kryo need not know their classes.
   */
  public static <T> List<T> collect(RDD<T> items) {
    Object parts = items.context().runJob(items, new ToBytes<T>(), ClassTag.apply(byte[].class));
    List<T> all = new ArrayList<>();
    for (byte[] part : (byte[][]) parts) {
      all.addAll(Shared.<List<T>>fromBytes(part));
    }
    return all;
  }

  private static final class ToBytes<T>
      extends scala.runtime.AbstractFunction1<scala.collection.Iterator<T>, byte[]>
      implements Serializable {
    private static final long serialVersionUID = 1L;

    @Override
    public byte[] apply(scala.collection.Iterator<T> items) {
      ArrayList<T> all = new ArrayList<>();
      Scala.iterator(items).forEachRemaining(all::add);
      return Shared.toBytes(all);
    }
  }

  public static <T> RDD<T> coalesce(RDD<T> rows, int partitions) {
    return rows.toJavaRDD().coalesce(partitions).rdd();
  }

  /** Throws if the running task has been cancelled. */
  public static void checkCancelled() {
    TaskContext task = TaskContext.get();
    if (task != null) {
      task.killTaskIfInterrupted();
    }
  }

  private record Factory<I, O>(Work<I, O> work) implements PartitionEvaluatorFactory<I, O> {
    @Override
    public PartitionEvaluator<I, O> createEvaluator() {
      return (partition, inputs) ->
          Scala.iterator(work.apply(partition, Scala.iterator(inputs.head())));
    }
  }
}
