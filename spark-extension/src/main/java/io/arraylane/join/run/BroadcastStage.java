package io.arraylane.join.run;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Shared;
import io.arraylane.join.plan.JoinPlan;
import io.arraylane.shuffle.MapOutput;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;

/** Runs a {@link JoinPlan.Broadcast}: every task holds the stored side, and the other passes by. */
public final class BroadcastStage {
  private final JoinContext context;
  private final JoinPlan.Broadcast plan;
  private final StoredSide held;
  private final JoinChild streamed;
  private final HeldRows heldRows;

  /** Gives the held side's rows in a task. */
  private interface HeldRows extends Serializable {
    Iterator<UnsafeRow> open();
  }

  /**
   * A side of at most {@code broadcastLimit} bytes travels through the driver. Tasks read a larger
   * one from the shuffle.
   */
  public BroadcastStage(
      JoinContext context,
      JoinPlan.Broadcast plan,
      StoredSide held,
      JoinChild streamed,
      long broadcastLimit) {
    this.context = context;
    this.plan = plan;
    this.held = held;
    this.streamed = streamed;
    StoredRows rows = held.rows();
    if (rows.bytes() > broadcastLimit) {
      heldRows = () -> rows.open(rows.all());
    } else {
      context.metrics().set(JoinMetrics.Metric.BROADCAST_BYTES, rows.bytes());
      Shared<UnsafeRow[]> shared =
          new Shared<>(
              rows.context(),
              held.collect(rows.scan(List.of(rows.all()))).toArray(UnsafeRow[]::new));
      heldRows = () -> Arrays.asList(shared.value()).iterator();
    }
  }

  public SearchStage.Matches run() {

    return plan.holdsLeft() ? streamRight() : streamLeft();
  }

  /** One task finds all the matches of a left row, so the row needs no id. */
  private SearchStage.Matches streamLeft() {
    SearchSpec spec =
        new SearchSpec(
            context,
            held.rows().rows(),
            false,
            true,
            context.expressions().showsRight(),
            context.search().outer());
    HeldRows rights = heldRows;
    return new SearchStage.Matches(
        spec,
        Partitions.map(
            StoredRows.reading(streamed.rows(), List.of(held.rows())),
            MatchList.class,
            (partition, lefts) -> new SearchTask(spec).search(lefts, rights::open)));
  }

  /** A match takes its right payload along, so the right row's id only breaks ties. */
  private SearchStage.Matches streamRight() {
    boolean isMerged = context.shape(false).needsMerge(true);
    SearchSpec spec =
        new SearchSpec(
            context,
            Long.MAX_VALUE,
            isMerged,
            !isMerged || held.size().hasNarrowPayload(),
            context.expressions().showsRight(),
            context.search().outer());
    int partitions = streamed.rows().getNumPartitions();
    RDD<InternalRow> numbered =
        Partitions.map(
            streamed.rows(),
            InternalRow.class,
            (partition, rows) -> {
              long[] count = {0};
              return Iterators.each(
                  rows,
                  row -> {
                    row.setLong(StoredRows.ID, count[0]++ * partitions + partition);
                    return row;
                  });
            });
    int tasks = plan.cost().tasks();
    RDD<InternalRow> rights =
        StoredRows.reading(
            tasks < partitions ? Partitions.coalesce(numbered, tasks) : numbered,
            List.of(held.rows()));
    HeldRows lefts = heldRows;
    if (!isMerged) {
      return new SearchStage.Matches(
          spec,
          Partitions.map(
              rights,
              MatchList.class,
              (partition, rows) -> new SearchTask(spec).searchOnce(lefts.open(), rows)));
    }
    JoinSide side = streamed.side();
    return new SearchStage.Matches(
        spec,
        TopKMerge.merge(
            spec,
            held,
            plan.cost(),
            rights,
            (rows, output) ->
                new SearchTask(spec).searchOnce(lefts.open(), withChecksum(rows, side, output))));
  }

  /**
   * The merge must not mix what two attempts found in two versions of these rows. The checksum
   * takes only a few elements of each embedding, since all of them would slow a search for few left
   * rows.
   */
  private static Iterator<InternalRow> withChecksum(
      Iterator<InternalRow> rows, JoinSide side, MapOutput output) {
    Function<InternalRow, ArrayData> embeddings = side.embeddings();
    DataType type = side.elementType();
    return Iterators.each(
        rows,
        row -> {
          long hash =
              Objects.hash(
                  side.payload(row),
                  side.key(row),
                  side.perValue(row),
                  side.distinctValue(row),
                  Arrays.hashCode(side.terms(row)));
          ArrayData embedding = embeddings.apply(row);
          int size = embedding == null ? 0 : embedding.numElements();
          for (int at = 0; at < size; at += 1 + size / 4) {
            hash =
                1_000_003 * hash
                    + (embedding.isNullAt(at) ? 0 : embedding.get(at, type).hashCode());
          }
          output.addToChecksum(hash);
          return row;
        });
  }
}
