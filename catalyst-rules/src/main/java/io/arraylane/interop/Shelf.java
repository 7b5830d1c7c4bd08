package io.arraylane.interop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.NarrowDependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.Tuple2;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/**
 * Rows in numbered buckets, of which a task may read any, as often as it likes. They lie in Spark's
 * shuffle files, so Spark computes them once, and again only what a lost executor held.
 */
public final class Shelf implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Chooses a row's bucket. */
  public interface Dealer extends Serializable {
    int bucketOf(UnsafeRow row);
  }

  private final RDD<UnsafeRow> rows;
  private final Partition[] buckets;

  // So many of those count as one bucket, whose rows come in their order.
  private final int span;

  private Shelf(RDD<UnsafeRow> rows) {
    this(rows, rows.partitions(), 1);
  }

  private Shelf(RDD<UnsafeRow> rows, Partition[] buckets, int span) {
    this.span = span;
    this.rows = rows;
    this.buckets = buckets;
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  public static Shelf of(RDD<UnsafeRow> rows, int columns, int buckets, Dealer dealer) {
    RDD<Tuple2<Integer, UnsafeRow>> keyed =
        Partitions.map(
            rows,
            (Class<Tuple2<Integer, UnsafeRow>>) (Class<?>) Tuple2.class,
            (partition, input) ->
                Iterators.each(input, row -> new Tuple2<>(dealer.bucketOf(row), row.copy())));
    RDD<Tuple2<Integer, UnsafeRow>> shuffled =
        new ShuffledRDD(
                keyed,
                new HashPartitioner(buckets),
                ClassTag.apply(Integer.class),
                rows.elementClassTag(),
                rows.elementClassTag())
            .setSerializer(new UnsafeRowSerializer(columns, null));
    return new Shelf(
        Partitions.map(
            shuffled, UnsafeRow.class, (partition, input) -> Iterators.each(input, Tuple2::_2)));
  }

  /**
   * Writes the rows now, as adaptive execution runs a stage, and gives each bucket's compressed
   * size. Otherwise the first job that needs them does.
   */
  public long[] fill() {
    ShuffleDependency<?, ?, ?> stage =
        (ShuffleDependency<?, ?, ?>) rows.dependencies().head().rdd().dependencies().head();
    if (stage.rdd().getNumPartitions() == 0) {
      return new long[buckets.length];
    }
    SimpleFutureAction<MapOutputStatistics> job = rows.context().submitMapStage(stage);
    try {
      job.ready(scala.concurrent.duration.Duration.Inf(), null);
    } catch (Exception interrupted) {
      job.cancel();
      throw Errors.rethrow(interrupted);
    }
    return job.value().get().get().bytesByPartitionId();
  }

  /** The same rows in one bucket, which travels by way of the driver, once to each executor. */
  public Shelf broadcast() {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(rows.context());
    Broadcast<List<UnsafeRow>> shared = context.broadcast(new ArrayList<>(collect()));
    return new Shelf(
        Partitions.map(
            context.parallelize(List.of(0), 1).rdd(),
            UnsafeRow.class,
            (partition, unused) -> shared.value().iterator()));
  }

  /** Brings every row to the driver. */
  public List<UnsafeRow> collect() {
    return Partitions.collect(
        tasks(1, List.of(this), UnsafeRow.class, task -> Iterators.each(open(), UnsafeRow::copy)));
  }

  /** The buckets {@code [from, to)}, numbered from 0. */
  public Shelf part(int from, int to) {
    return new Shelf(rows, Arrays.copyOfRange(buckets, from * span, to * span), span);
  }

  /** With every {@code count} buckets as one. */
  public Shelf joined(int count) {
    return new Shelf(rows, buckets, span * count);
  }

  public int buckets() {
    return buckets.length / span;
  }

  /** In a task that has the shelf within reach. Each row lasts until the next. */
  public Iterator<UnsafeRow> open(int from, int to) {
    return open(from, to, 0);
  }

  /**
   * The same rows, starting about so far along the whole shelf, from 0 to 1, and wrapping round.
   */
  public Iterator<UnsafeRow> open(int from, int to, double place) {
    int first = from * span;
    int count = (to - from) * span;
    int skipped = Math.max(0, (int) (place * buckets.length) - first);
    return Iterators.flatten(
        IntStream.range(0, count).map(at -> first + (skipped + at) % count).iterator(),
        bucket -> Scala.iterator(rows.iterator(buckets[bucket], TaskContext.get())));
  }

  public Iterator<UnsafeRow> open() {
    return open(0, buckets());
  }

  /** What the task of that number does. */
  public interface Task<T> extends Serializable {
    Iterator<T> run(int number);
  }

  /** So many tasks, each with the shelves within reach. There is at least one of both. */
  public static <T> RDD<T> tasks(int count, List<Shelf> shelves, Class<T> output, Task<T> task) {
    RDD<Integer> numbers =
        JavaSparkContext.fromSparkContext(shelves.get(0).rows.context())
            .parallelize(IntStream.range(0, count).boxed().toList(), count)
            .rdd();
    return Partitions.map(
        withinReach(numbers, shelves), output, (number, unused) -> task.run(number));
  }

  /** The same partitions, whose tasks may also open the shelves. */
  public static <T> RDD<T> withinReach(RDD<T> input, List<Shelf> shelves) {
    List<Dependency<?>> needs = new ArrayList<>(List.of(new OneToOneDependency<>(input)));
    shelves.forEach(shelf -> needs.add(new Reach(shelf.rows)));
    return new Reaching<>(input, Scala.seq(needs));
  }

  /** It makes Spark run the shelf's stage first, but draws a task to no particular executor. */
  private static final class Reach extends NarrowDependency<UnsafeRow> {
    private static final long serialVersionUID = 1L;

    Reach(RDD<UnsafeRow> rows) {
      super(rows);
    }

    @Override
    public Seq<Object> getParents(int partition) {
      return Scala.seqOf();
    }
  }

  private static final class Reaching<T> extends RDD<T> {
    private static final long serialVersionUID = 1L;

    private final RDD<T> input;

    Reaching(RDD<T> input, Seq<Dependency<?>> needs) {
      super(input.context(), needs, input.elementClassTag());
      this.input = input;
    }

    @Override
    public Partition[] getPartitions() {
      return input.partitions();
    }

    @Override
    public scala.collection.Iterator<T> compute(Partition partition, TaskContext task) {
      return input.iterator(partition, task);
    }
  }
}
