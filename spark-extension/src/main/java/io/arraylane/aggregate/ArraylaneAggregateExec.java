package io.arraylane.aggregate;

import io.arraylane.function.LambdaCall;
import io.arraylane.function.embedding.EmbeddingSum;
import io.arraylane.interop.ExpressionNode;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.shuffle.Cluster;
import io.arraylane.type.Nesting;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.util.Utils;
import scala.collection.immutable.Seq;

/**
 * The first stage of an aggregate that sums vectors. Spark's own sorts all its input once it has
 * 128 groups. This one is bounded by bytes instead: when its totals fill its memory, it sends them
 * on to the shuffle and starts afresh, and the next stage merges them. It reads lists where they
 * lie in a batch.
 */
public final class ArraylaneAggregateExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private static final int SPLITS_PER_TASK = 6;

  private final Seq<NamedExpression> keys;
  private final Seq<AggregateExpression> aggregates;
  private final Seq<Attribute> attributes;
  private final Seq<NamedExpression> results;
  private final SparkPlan child;
  private transient SparkPlan equivalent;
  private SQLMetric rows;
  private SQLMetric flushes;

  public ArraylaneAggregateExec(
      Seq<NamedExpression> keys,
      Seq<AggregateExpression> aggregates,
      Seq<Attribute> attributes,
      Seq<NamedExpression> results,
      SparkPlan child) {
    super(keys, aggregates, attributes, results, child);
    this.keys = keys;
    this.aggregates = aggregates;
    this.attributes = attributes;
    this.results = results;
    this.child = child;
  }

  /** Present for a first stage that sums vectors, and has no other object whose size is unknown. */
  public static Optional<SparkPlan> replacing(SparkPlan node) {
    if (!(node instanceof ObjectHashAggregateExec stock)
        || stock.aggregateExpressions().isEmpty()) {
      return Optional.empty();
    }
    for (AggregateExpression call : Scala.list(stock.aggregateExpressions())) {
      AggregateFunction function = call.aggregateFunction();
      boolean isBounded =
          function instanceof EmbeddingSum || !(function instanceof TypedImperativeAggregate);
      if (!isBounded || !call.mode().equals(Singletons.PARTIAL)) {
        return Optional.empty();
      }
    }
    SparkPlan ours =
        new ArraylaneAggregateExec(
            stock.groupingExpressions(),
            stock.aggregateExpressions(),
            stock.aggregateAttributes(),
            stock.resultExpressions(),
            stock.child());
    ours.copyTagsFrom(stock);
    return Optional.of(ours);
  }

  /** Spark's interpreted expressions do not all see the NULL elements of a list in a batch. */
  public boolean readsBatches() {
    Predicate<Expression> isNested =
        each -> each instanceof Attribute && !Nesting.parts(each.dataType()).isEmpty();
    Predicate<Expression> misreads =
        node ->
            node.children().exists(isNested::test)
                && !(node instanceof EmbeddingSum
                    || (node instanceof ExpressionNode && !(node instanceof LambdaCall)));
    return !aggregates.exists(call -> Trees.any(call, misreads));
  }

  private SparkPlan equivalent() {
    if (equivalent == null) {
      equivalent =
          new ObjectHashAggregateExec(
              Scala.none(), false, Scala.none(), keys, aggregates, attributes, 0, results, child);
    }
    return equivalent;
  }

  @Override
  public Seq<Attribute> output() {
    return equivalent().output();
  }

  @Override
  public AttributeSet producedAttributes() {
    return equivalent().producedAttributes();
  }

  @Override
  public Partitioning outputPartitioning() {
    return equivalent().outputPartitioning();
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return productIterator().take(2);
  }

  @Override
  public synchronized scala.collection.immutable.Map<String, SQLMetric> metrics() {
    if (rows == null) {
      rows = SQLMetrics.createMetric(sparkContext(), "number of output rows");
      flushes = SQLMetrics.createMetric(sparkContext(), "times that totals filled the memory");
    }
    return Scala.map(Map.of("numOutputRows", rows, "flushes", flushes));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Cluster cluster = Cluster.of(sparkContext());
    RDD<InternalRow> input =
        child.supportsColumnar()
            ? inFewerTasks(Partitions.rowsOf(child.executeColumnar()), cluster.cores())
            : child.execute();
    PartialTotals totals =
        new PartialTotals(
            keys,
            aggregates,
            attributes,
            results,
            child.output(),
            2 * cluster.blockBytes(),
            longMetric("numOutputRows"),
            longMetric("flushes"));
    return Partitions.map(input, InternalRow.class, totals);
  }

  /** Each task sends a total for each group, which can outweigh the reading of one split. */
  private RDD<InternalRow> inFewerTasks(RDD<InternalRow> splits, int cores) {
    boolean isFree =
        outputPartitioning() instanceof UnknownPartitioning
            && !Utils.isDynamicAllocationEnabled(sparkContext().conf());
    int waves = (splits.getNumPartitions() - 1) / (cores * SPLITS_PER_TASK) + 1;
    return isFree && keys.nonEmpty() && splits.getNumPartitions() > cores
        ? Partitions.coalesce(splits, waves * cores)
        : splits;
  }
}
