package io.arraylane.dedup;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Scala;
import io.arraylane.plan.DuplicateInput;
import io.arraylane.plan.DuplicateRule;
import io.arraylane.shuffle.Jobs;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import scala.collection.immutable.Seq;

/**
 * Runs {@link io.arraylane.plan.FindDuplicates}. It stores its input once, as {@link OrderedRows},
 * decides on positions alone, and then reads the chosen rows back.
 */
public final class ArraylaneDuplicatesExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final DuplicateRule rule;
  private final DuplicateInput input;
  private final Seq<Attribute> columns;
  private final Seq<Attribute> taken;
  private final Seq<Attribute> output;
  private final SparkPlan child;
  private transient Map<String, SQLMetric> metrics;

  public ArraylaneDuplicatesExec(
      DuplicateRule rule,
      DuplicateInput input,
      Seq<Attribute> columns,
      Seq<Attribute> taken,
      Seq<Attribute> output,
      SparkPlan child) {
    super(rule, input, columns, taken, output, child);
    this.rule = rule;
    this.input = input;
    this.columns = columns;
    this.taken = taken;
    this.output = output;
    this.child = child;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public synchronized scala.collection.immutable.Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics =
          Map.of(
              "numOutputRows", SQLMetrics.createMetric(sparkContext(), "number of output rows"),
              "searches", SQLMetrics.createMetric(sparkContext(), "joins run"),
              "pairs", SQLMetrics.createMetric(sparkContext(), "pairs scored"),
              "pairsFound", SQLMetrics.createMetric(sparkContext(), "pairs within the threshold"));
    }
    return Scala.map(metrics);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SQLMetric count = longMetric("numOutputRows");
    return Partitions.map(
        Jobs.deferred(this, () -> run().rdd()),
        InternalRow.class,
        (partition, rows) ->
            Iterators.each(
                rows,
                row -> {
                  count.add(1);
                  return row;
                }));
  }

  private JavaRDD<InternalRow> run() {
    OrderedRows rows = new OrderedRows(child, input, session());
    PairSearch.Metrics counts =
        new PairSearch.Metrics(
            longMetric("searches"), longMetric("pairs"), longMetric("pairsFound"));
    PairSearch search = new PairSearch(rows, rule, input, session(), counts);
    List<Attribute> own = Scala.list(columns);
    JavaRDD<InternalRow> result =
        switch (rule.result()) {
          case KEPT ->
              withoutPosition(rows.select(new Survivors(rows, search).kept(), 0, own), own);
          case REMOVED ->
              Partners.attach(rows, new Survivors(rows, search).removed(), own, Scala.list(taken));
          case GROUPED -> Partners.attach(rows, Groups.of(rows, search), own, Scala.list(taken));
        };
    SQLMetrics.postDriverMetricUpdates(
        sparkContext(),
        sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Scala.seqOf(counts.searches(), counts.scored(), counts.found()));
    return result;
  }

  private static JavaRDD<InternalRow> withoutPosition(
      JavaRDD<UnsafeRow> rows, List<Attribute> columns) {
    Seq<Expression> bound = Scala.seq(Partners.references(1, columns));
    return rows.mapPartitions(
        input -> {
          UnsafeProjection projection = UnsafeProjection.create(bound);
          return Iterators.<UnsafeRow, InternalRow>each(input, projection::apply);
        });
  }
}
