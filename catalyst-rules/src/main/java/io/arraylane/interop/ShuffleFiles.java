package io.arraylane.interop;

import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.Dependency;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.Product2;
import scala.Tuple2;
import scala.reflect.ClassTag;

/** One of Spark's shuffles, of which any task may read any part, as often as it likes. */
public final class ShuffleFiles implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A row on its way to a bucket. The row need last only until the next one is asked for. */
  public record Entry(int bucket, UnsafeRow row) {}

  // Only the driver schedules. A task finds the shuffle by its handle.
  private final transient ShuffleDependency<?, ?, ?> dependency;
  private final ShuffleHandle handle;

  @SuppressWarnings({"unchecked", "rawtypes"})
  public ShuffleFiles(RDD<Entry> entries, int columns, int buckets) {
    RDD<Tuple2<Integer, UnsafeRow>> keyed =
        Partitions.map(
            entries,
            (Class<Tuple2<Integer, UnsafeRow>>) (Class<?>) Tuple2.class,
            (partition, input) ->
                Iterators.each(input, entry -> new Tuple2<>(entry.bucket(), entry.row().copy())));
    ClassTag<UnsafeRow> rows = ClassTag.apply(UnsafeRow.class);
    RDD<?> shuffled =
        new ShuffledRDD(
                keyed, new HashPartitioner(buckets), ClassTag.apply(Integer.class), rows, rows)
            .setSerializer(new UnsafeRowSerializer(columns, null));
    dependency = (ShuffleDependency<?, ?, ?>) shuffled.dependencies().head();
    handle = dependency.shuffleHandle();
  }

  /** Runs the map stage now, as adaptive execution does. */
  public void write() {
    if (dependency.rdd().getNumPartitions() == 0) {
      return;
    }
    SimpleFutureAction<MapOutputStatistics> job = context().submitMapStage(dependency);
    try {
      job.ready(scala.concurrent.duration.Duration.Inf(), null);
    } catch (Exception interrupted) {
      job.cancel();
      throw Errors.rethrow(interrupted);
    }
    // Throws the job's error.
    job.value().get().get();
  }

  public SparkContext context() {
    return dependency.rdd().context();
  }

  Dependency<?> dependency() {
    return dependency;
  }

  /** In a task of an RDD that depends on this shuffle. Each row lasts until the next. */
  public Iterator<UnsafeRow> read(int fromMap, int toMap, int fromBucket, int toBucket) {
    TaskContext task = TaskContext.get();
    ShuffleReader<Integer, UnsafeRow> reader =
        SparkEnv.get()
            .shuffleManager()
            .getReader(
                handle,
                fromMap,
                toMap,
                fromBucket,
                toBucket,
                task,
                task.taskMetrics().createTempShuffleReadMetrics());
    return Iterators.each(Scala.iterator(reader.read()), Product2::_2);
  }
}
