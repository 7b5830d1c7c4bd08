package io.arraylane.interop;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.function.Supplier;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.collection.immutable.Seq;

/**
 * A task for each pair of a left and a right partition. Unlike Spark's product, it hands over whole
 * sides.
 */
public final class GridRdd<T> extends RDD<T> {
  private static final long serialVersionUID = 1L;

  /** What a task does. It may read the right partition any number of times. */
  public interface Work<T> extends Serializable {
    Iterator<T> apply(Iterator<T> left, Supplier<Iterator<T>> right);
  }

  record Cell(int index, Partition left, Partition right) implements Partition {
    /** Scala's way for the trait to reach {@code Object.equals}. */
    public boolean org$apache$spark$Partition$$super$equals(Object other) {
      return equals(other);
    }
  }

  private static final class Axis<T> extends NarrowDependency<T> {
    private static final long serialVersionUID = 1L;

    private final int stride;
    private final int count;

    Axis(RDD<T> side, int stride) {
      super(side);
      this.stride = stride;
      count = side.getNumPartitions();
    }

    @Override
    public Seq<Object> getParents(int cell) {
      return Scala.seqOf(cell / stride % count);
    }
  }

  private final RDD<T> left;
  private final RDD<T> right;
  private final Work<T> work;

  /** Each side has at least one partition. */
  public GridRdd(RDD<T> left, RDD<T> right, Work<T> work) {
    super(
        left.context(),
        Scala.<Dependency<?>>seqOf(
            new Axis<>(left, right.getNumPartitions()), new Axis<>(right, 1)),
        left.elementClassTag());
    this.left = left;
    this.right = right;
    this.work = work;
  }

  @Override
  public Partition[] getPartitions() {
    int columns = right.getNumPartitions();
    Partition[] cells = new Partition[Math.multiplyExact(left.getNumPartitions(), columns)];
    Arrays.setAll(
        cells, i -> new Cell(i, left.partitions()[i / columns], right.partitions()[i % columns]));
    return cells;
  }

  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    Cell cell = (Cell) partition;
    return right.getNumPartitions() > 1
        ? right.preferredLocations(cell.right())
        : left.preferredLocations(cell.left());
  }

  @Override
  public scala.collection.Iterator<T> compute(Partition partition, TaskContext task) {
    Cell cell = (Cell) partition;
    return Scala.iterator(
        work.apply(
            Scala.iterator(left.iterator(cell.left(), task)),
            () -> Scala.iterator(right.iterator(cell.right(), task))));
  }
}
