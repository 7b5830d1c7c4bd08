package io.arraylane.interop;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/** The kinds of RDD that operators need beyond Spark's own. */
public final class Rdds {
  private Rdds() {}

  /** A partition for each item, which holds just that item. Each task is sent only its own. */
  public static <T extends Serializable> RDD<T> ofEach(SparkContext context, List<T> items) {
    return new OfEach<>(context, items);
  }

  /** The same partitions, whose tasks may also read these shuffles. */
  public static <T> RDD<T> reading(RDD<T> input, List<ShuffleFiles> shuffles) {
    List<Dependency<?>> parents = new ArrayList<>(List.of(new OneToOneDependency<>(input)));
    shuffles.stream().distinct().forEach(shuffle -> parents.add(shuffle.dependency()));
    return new Derived<>(input.context(), input.elementClassTag(), () -> parents);
  }

  /** An RDD that is made when its partitions are first needed, and again if that failed. */
  public static <T> RDD<T> deferred(SparkContext context, Class<T> type, Supplier<RDD<T>> make) {
    return new Derived<>(
        context, ClassTag.apply(type), () -> List.of(new OneToOneDependency<>(make.get())));
  }

  /** It has the partitions of its first parent. */
  private static final class Derived<T> extends RDD<T> {
    private static final long serialVersionUID = 1L;

    private final transient Supplier<List<Dependency<?>>> parents;

    Derived(SparkContext context, ClassTag<T> type, Supplier<List<Dependency<?>>> parents) {
      super(context, Scala.seqOf(), type);
      this.parents = parents;
    }

    @Override
    public Seq<Dependency<?>> getDependencies() {
      return Scala.seq(parents.get());
    }

    @Override
    public Partition[] getPartitions() {
      return firstParent(elementClassTag()).partitions();
    }

    @Override
    public scala.collection.Iterator<T> compute(Partition partition, TaskContext task) {
      return firstParent(elementClassTag()).iterator(partition, task);
    }
  }

  private record Item(int index, Serializable value) implements Partition {
    // Scala would generate this for the trait's call of super.equals.
    public boolean org$apache$spark$Partition$$super$equals(Object other) {
      return equals(other);
    }
  }

  private static final class OfEach<T extends Serializable> extends RDD<T> {
    private static final long serialVersionUID = 1L;

    private final transient List<T> items;

    OfEach(SparkContext context, List<T> items) {
      super(context, Scala.seqOf(), ClassTag.apply(Serializable.class));
      this.items = items;
    }

    @Override
    public Partition[] getPartitions() {
      return IntStream.range(0, items.size())
          .mapToObj(index -> new Item(index, items.get(index)))
          .toArray(Partition[]::new);
    }

    @Override
    @SuppressWarnings("unchecked")
    public scala.collection.Iterator<T> compute(Partition partition, TaskContext task) {
      return Scala.iterator(List.of((T) ((Item) partition).value()).iterator());
    }
  }
}
