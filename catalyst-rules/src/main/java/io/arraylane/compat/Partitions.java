package io.arraylane.compat;

import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.PartitionEvaluator;
import org.apache.spark.PartitionEvaluatorFactory;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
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
