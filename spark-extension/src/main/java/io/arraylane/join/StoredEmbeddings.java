package io.arraylane.join;

import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.join.run.JoinChild;
import io.arraylane.join.run.JoinSide;
import io.arraylane.join.run.RowBlock;
import io.arraylane.join.run.StoredSide;
import io.arraylane.plan.JoinInput;
import io.arraylane.search.EmbeddingBlock;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.FloatType;

/** The embeddings of a stored side, for those who train on them. On the driver. */
public final class StoredEmbeddings {
  /** For one thread: what a task makes of each embedding, or null to leave it out. */
  public interface Reader<T> extends Serializable {
    Function<FlatVector, T> open();
  }

  private final StoredSide stored;
  private final Cluster cluster;

  private StoredEmbeddings(StoredSide stored, Cluster cluster) {
    this.stored = stored;
    this.cluster = cluster;
  }

  /** Runs the plan, once, and keeps those values of a column that the reader does not leave out. */
  public static StoredEmbeddings of(SparkPlan plan, Attribute column, Reader<?> wanted) {
    JoinSide side =
        JoinSide.of(plan, new JoinInput(column, List.of(), List.of()), List.of(), false);
    JoinChild child = JoinChild.of(plan, side, plan.supportsColumnar());
    Cluster cluster = Cluster.of(child.rows().context());
    RDD<InternalRow> kept =
        Partitions.map(
            child.rows(),
            InternalRow.class,
            (partition, rows) ->
                Iterators.filter(rows, reading(side, wanted).andThen(Objects::nonNull)::apply));
    return new StoredEmbeddings(
        StoredSide.write(new JoinChild(plan, side, kept), child.buckets(cluster)), cluster);
  }

  private static <T> Function<InternalRow, T> reading(JoinSide side, Reader<T> reader) {
    ElementReader elements = new ElementReader(side.elementType());
    Function<InternalRow, ArrayData> embeddings = side.embeddings();
    Function<FlatVector, T> read = reader.open();
    return row ->
        embeddings.apply(row) == null ? null : read.apply(elements.read(embeddings.apply(row)));
  }

  public long count() {
    return stored.rows().rows();
  }

  public int size() {
    return stored.size().size();
  }

  /** Brings about so many complete embeddings to the driver, in random order. */
  public List<FlatVector> sample(double count) {
    Primitive precision =
        stored.side().elementType() instanceof FloatType ? Primitive.FLOAT : Primitive.DOUBLE;
    EmbeddingBlock block =
        new RowBlock(stored.side(), precision)
            .fill(stored.collect(stored.sample(count, cluster)).iterator())
            .rows()
            .embeddings();
    return IntStream.range(0, block.count())
        .filter(block::isComplete)
        .mapToObj(block::elements)
        .toList();
  }

  /** What the reader makes of about so many, which are the same, in the same order, every time. */
  public RDD<float[]> points(double count, Reader<float[]> reader) {
    JoinSide side = stored.side();
    return Partitions.map(
        stored.sample(count, cluster),
        float[].class,
        (partition, rows) ->
            Iterators.filter(
                Iterators.each(
                    RowSorter.byId(rows, side.columns(), null), reading(side, reader)::apply),
                Objects::nonNull));
  }
}
