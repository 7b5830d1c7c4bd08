package io.arraylane.aggregate;

import io.arraylane.function.embedding.EmbeddingSum;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Scala;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.execution.aggregate.ObjectAggregationIterator;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Seq;

/** Runs Spark's own aggregation over stretches of a task's rows, each of which fits the budget. */
record PartialTotals(
    Seq<NamedExpression> keys,
    Seq<AggregateExpression> aggregates,
    Seq<Attribute> attributes,
    Seq<NamedExpression> results,
    Seq<Attribute> input,
    long budget,
    SQLMetric rows,
    SQLMetric flushes)
    implements Partitions.Work<InternalRow, InternalRow> {
  // A group's key, its entry and the objects of its buffer; and a string or a list among them.
  private static final int GROUP_BYTES = 256;
  private static final int VALUE_BYTES = 4096;

  @Override
  public Iterator<InternalRow> apply(int partition, Iterator<InternalRow> source) {
    // Without keys there is one group, even of no rows.
    return keys.isEmpty()
        ? aggregate(partition, source)
        : Iterators.flatten(
            Iterators.whileAny(source, () -> aggregate(partition, source)), groups -> groups);
  }

  private Iterator<InternalRow> aggregate(int partition, Iterator<InternalRow> source) {
    long variable =
        Scala.list(results).stream()
            .filter(each -> !UnsafeRow.isFixedLength(((Expression) each).dataType()))
            .count();
    long sums = aggregates.count(call -> call.aggregateFunction() instanceof EmbeddingSum);
    long overhead = GROUP_BYTES + (variable - sums) * VALUE_BYTES / sums;
    long[] held = {0};
    List<AggregateExpression> metered =
        Scala.list(aggregates).stream()
            .map(call -> metered(call, bytes -> held[0] += bytes == 0 ? overhead : bytes))
            .toList();
    Iterator<InternalRow> stretch =
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return (keys.isEmpty() || held[0] <= budget) && source.hasNext();
          }

          @Override
          public InternalRow next() {
            return source.next();
          }
        };
    SQLMetric unused = new SQLMetric("sum", 0);
    ObjectAggregationIterator groups =
        new ObjectAggregationIterator(
            partition,
            input,
            keys,
            Scala.seq(metered),
            attributes,
            0,
            results,
            MutableProjection::create,
            input,
            Scala.iterator(stretch),
            Integer.MAX_VALUE,
            rows,
            unused,
            unused);
    flushes.add(held[0] > budget ? 1 : 0);
    return Iterators.each(Scala.iterator(groups), row -> row);
  }

  private static AggregateExpression metered(AggregateExpression call, IntConsumer meter) {
    return call.aggregateFunction() instanceof EmbeddingSum sum
        ? new AggregateExpression(
            sum.metered(meter), call.mode(), call.isDistinct(), call.filter(), call.resultId())
        : call;
  }
}
