package io.arraylane.interop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.PartitionEvaluator;
import org.apache.spark.PartitionEvaluatorFactory;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.Tuple2;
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

  /** Whether a retried task gets the same rows, but perhaps in another order. */
  public static boolean isUnordered(RDD<?> rows) {
    return rows.outputDeterministicLevel().equals(DeterministicLevel.UNORDERED());
  }

  /** Runs a job over some partitions, and returns what the work makes of each. */
  public static <I, O> List<O> collect(
      RDD<I> input, List<Integer> partitions, Class<O> output, Work<I, O> work) {
    return Arrays.stream(
            JavaRDD.fromRDD(map(input, output, work), ClassTag.apply(output))
                .collectPartitions(partitions.stream().mapToInt(i -> i).toArray()))
        .flatMap(List::stream)
        .toList();
  }

  /** Sends each row to a partition that its first column, a LONG that is not negative, decides. */
  public static RDD<UnsafeRow> shuffle(RDD<UnsafeRow> rows, int columns, int partitions) {
    @SuppressWarnings("unchecked")
    Class<Tuple2<Integer, UnsafeRow>> pair =
        (Class<Tuple2<Integer, UnsafeRow>>) (Class<?>) Tuple2.class;
    RDD<Tuple2<Integer, UnsafeRow>> keyed =
        map(
            rows,
            pair,
            (partition, input) ->
                each(
                    input,
                    row ->
                        new Tuple2<>(
                            Math.floorMod(Long.hashCode(row.getLong(0)), partitions), row.copy())));
    @SuppressWarnings({"unchecked", "rawtypes"})
    RDD<Tuple2<Integer, UnsafeRow>> shuffled =
        new ShuffledRDD(
                keyed,
                new HashPartitioner(partitions),
                ClassTag.apply(Integer.class),
                rows.elementClassTag(),
                rows.elementClassTag())
            .setSerializer(new UnsafeRowSerializer(columns, null));
    return map(shuffled, UnsafeRow.class, (partition, input) -> each(input, Tuple2::_2));
  }

  /** Runs the map stage of what {@link #shuffle} returned, and gives its compressed size. */
  public static long materialize(RDD<UnsafeRow> shuffled) {
    ShuffleDependency<?, ?, ?> stage =
        (ShuffleDependency<?, ?, ?>) shuffled.dependencies().head().rdd().dependencies().head();
    SimpleFutureAction<MapOutputStatistics> job = shuffled.context().submitMapStage(stage);
    try {
      job.ready(scala.concurrent.duration.Duration.Inf(), null);
    } catch (Exception interrupted) {
      job.cancel();
      throw Errors.rethrow(interrupted);
    }
    return Arrays.stream(job.value().get().get().bytesByPartitionId()).sum();
  }

  public static <T> RDD<T> coalesce(RDD<T> rows, int partitions) {
    return rows.toJavaRDD().coalesce(partitions).rdd();
  }

  /** One partition, which each task reads from the broadcast. */
  public static RDD<UnsafeRow> broadcast(SparkContext context, List<UnsafeRow> rows) {
    JavaSparkContext java = JavaSparkContext.fromSparkContext(context);
    Broadcast<List<UnsafeRow>> shared = java.broadcast(new ArrayList<>(rows));
    return map(
        java.parallelize(List.of(0), 1).rdd(),
        UnsafeRow.class,
        (partition, unused) -> shared.value().iterator());
  }

  /** Lazily. */
  public static <A, B> Iterator<B> each(Iterator<A> items, Function<A, B> change) {
    return Scala.iterator(Scala.iterator(items).map(change::apply));
  }

  /** The second is made only once the first is used up. */
  public static <T> Iterator<T> concat(Iterator<T> first, Supplier<Iterator<T>> second) {
    return Scala.iterator(Scala.iterator(first).<T>concat(() -> Scala.iterator(second.get())));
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
