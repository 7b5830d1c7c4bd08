package io.arraylane.join;

import io.arraylane.config.Settings;
import io.arraylane.function.Lambdas;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.JoinInput;
import io.arraylane.plan.Search;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Seq;

/** Scores blocks of left rows against blocks of right rows. {@link Distribution} decides which. */
public final class ArraylaneNearestJoinExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final Search search;
  private final JoinInput leftInput;
  private final JoinInput rightInput;
  private final Seq<Expression> conditions;
  private final Expression value;
  private final Attribute score;
  private final Seq<Attribute> output;
  private final SparkPlan left;
  private final SparkPlan right;

  private JoinMetrics joinMetrics;

  /** The output is any of the two sides' columns and the score. */
  public ArraylaneNearestJoinExec(
      Search search,
      JoinInput leftInput,
      JoinInput rightInput,
      Seq<Expression> conditions,
      Expression value,
      Attribute score,
      Seq<Attribute> output,
      SparkPlan left,
      SparkPlan right) {
    super(search, leftInput, rightInput, conditions, value, score, output, left, right);
    this.search = search;
    this.leftInput = leftInput;
    this.rightInput = rightInput;
    this.conditions = conditions;
    this.value = value;
    this.score = score;
    this.output = output;
    this.left = left;
    this.right = right;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return score.references();
  }

  /** Whether a child may give it batches. Spark's interpreter misreads NULL elements in those. */
  public boolean readsBatches() {
    return Stream.of(leftInput, rightInput)
        .noneMatch(
            input ->
                Trees.any(
                    input,
                    node ->
                        node instanceof CodegenFallback || node instanceof HigherOrderFunction));
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(joinMetrics().byName());
  }

  private synchronized JoinMetrics joinMetrics() {
    if (joinMetrics == null) {
      joinMetrics = JoinMetrics.register(sparkContext());
    }
    return joinMetrics;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    boolean isSelfJoin = isSelfJoin();
    Set<Integer> leftColumns = carried(left);
    Set<Integer> rightColumns = carried(right);
    if (isSelfJoin) {
      leftColumns.addAll(rightColumns);
      rightColumns.addAll(leftColumns);
    }
    PairLayout layout =
        PairLayout.of(
            half(left, leftInput, leftColumns, search.outer()),
            half(right, rightInput, rightColumns, false),
            score,
            Scala.list(conditions),
            value,
            Scala.list(output));
    JoinMetrics metrics = joinMetrics();
    Distribution distribution =
        new Distribution(
            new JoinSetup(
                search,
                layout,
                metrics,
                sparkContext(),
                Settings.kernels(),
                Capacity.of(sparkContext())),
            conf().autoBroadcastJoinThreshold());
    JoinChild lefts = child(left, layout.left());
    RDD<Pair> pairs =
        isSelfJoin
            ? distribution.selfJoin(lefts)
            : distribution.join(lefts, child(right, layout.right()));
    metrics.post(sparkContext());
    return Partitions.map(
        pairs,
        InternalRow.class,
        (partition, found) ->
            Iterators.each(
                found,
                layout
                    .toOutput()
                    .andThen(
                        row -> {
                          metrics.rows().add(1);
                          return row;
                        })));
  }

  /** Whether one child can stand for both, so that a pair need be scored only once. */
  private boolean isSelfJoin() {
    return !search.goal().formula().hasTerms()
        && Lambdas.anonymous(Trees.bind(leftInput, left.output()))
            .equals(Lambdas.anonymous(Trees.bind(rightInput, right.output())))
        && left.sameResult(right)
        && left.deterministic()
        && !left.exists(node -> node instanceof CollectMetricsExec);
  }

  /** The positions of the child's columns that the join needs of a pair. */
  private Set<Integer> carried(SparkPlan child) {
    AttributeSet needed =
        outputSet().$plus$plus(AttributeSet.apply(conditions)).$plus$plus(value.references());
    return IntStream.range(0, child.output().size())
        .filter(column -> needed.contains(child.output().apply(column)))
        .boxed()
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static PairLayout.Half half(
      SparkPlan child, JoinInput input, Set<Integer> carried, boolean keepsKeyless) {
    return new PairLayout.Half(
        JoinSide.of(child, input, List.copyOf(carried), keepsKeyless),
        carried.stream().map(column -> child.output().apply(column)).toList());
  }

  private JoinChild child(SparkPlan plan, JoinSide side) {
    return new JoinChild(plan, side, plan.supportsColumnar() && readsBatches());
  }
}
