package io.arraylane.join;

import io.arraylane.config.Settings;
import io.arraylane.function.Lambdas;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.join.cell.CellJoin;
import io.arraylane.join.run.JoinChild;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.JoinMetrics;
import io.arraylane.join.run.JoinSide;
import io.arraylane.join.run.Pair;
import io.arraylane.join.run.PairExpressions;
import io.arraylane.plan.JoinInput;
import io.arraylane.plan.NearestJoin;
import io.arraylane.plan.Search;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Jobs;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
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
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Seq;

/** The physical operator of a nearest-neighbour join. {@link JoinRunner} does its work. */
public final class ArraylaneNearestJoinExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  /**
   * Where an output column comes from. Spark's canonical form gives the columns that a node makes
   * the same ids as those of its inputs, so without this it would take two different joins for one.
   */
  public enum Source {
    INPUT,
    SCORE,
    RANK
  }

  private final Search search;
  private final JoinInput leftInput;
  private final JoinInput rightInput;
  private final Seq<Expression> conditions;
  private final Expression value;
  private final Seq<Attribute> output;
  private final List<Source> sources;
  private final SparkPlan left;
  private final SparkPlan right;

  private JoinMetrics joinMetrics;

  /** There is a source for each column of the output. */
  public ArraylaneNearestJoinExec(
      Search search,
      JoinInput leftInput,
      JoinInput rightInput,
      Seq<Expression> conditions,
      Expression value,
      Seq<Attribute> output,
      List<Source> sources,
      SparkPlan left,
      SparkPlan right) {
    super(search, leftInput, rightInput, conditions, value, output, sources, left, right);
    this.search = search;
    this.leftInput = leftInput;
    this.rightInput = rightInput;
    this.conditions = conditions;
    this.value = value;
    this.output = output;
    this.sources = sources;
    this.left = left;
    this.right = right;
  }

  /** For a logical join, of whose columns only {@code output} are needed. */
  public static ArraylaneNearestJoinExec of(
      NearestJoin join, Seq<Attribute> output, SparkPlan left, SparkPlan right) {
    List<Source> sources =
        Scala.list(output).stream()
            .map(
                column ->
                    join.inputSet().contains(column)
                        ? Source.INPUT
                        : column.exprId().equals(join.score.exprId()) ? Source.SCORE : Source.RANK)
            .toList();
    return new ArraylaneNearestJoinExec(
        join.search,
        join.leftInput,
        join.rightInput,
        join.conditions,
        join.value,
        output,
        sources,
        left,
        right);
  }

  @Override
  public Seq<Attribute> output() {
    return output;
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
  public scala.collection.Iterator<Object> stringArgs() {
    List<Object> arguments =
        new ArrayList<>(List.of(search, leftInput, rightInput, conditions, value, output));
    Optional.ofNullable(joinMetrics)
        .flatMap(JoinMetrics::outcome)
        .or(
            () ->
                CellJoin.whyAlwaysExact(search, !rightInput.per().isEmpty())
                    .filter(reason -> search.recall() < 1)
                    .map("exact because "::concat))
        .ifPresent(arguments::add);
    return Scala.iterator(arguments.iterator());
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(joinMetrics().byKey());
  }

  private synchronized JoinMetrics joinMetrics() {
    if (joinMetrics == null) {
      joinMetrics = new JoinMetrics(sparkContext());
    }
    return joinMetrics;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return Jobs.deferred(this, this::run);
  }

  private RDD<InternalRow> run() {
    boolean isSelfJoin = isSelfJoin();
    PairExpressions expressions = expressions(isSelfJoin);
    JoinMetrics metrics = joinMetrics();
    JoinContext context =
        new JoinContext(
            search, expressions, metrics, Settings.kernels(), Cluster.of(sparkContext()));
    JoinRunner runner = new JoinRunner(context, conf().autoBroadcastJoinThreshold());
    JoinChild lefts = child(left, expressions.left());
    RDD<Pair> pairs =
        isSelfJoin ? runner.selfJoin(lefts) : runner.join(lefts, child(right, expressions.right()));
    metrics.post(sparkContext());
    return Partitions.map(
        pairs,
        InternalRow.class,
        (partition, found) -> {
          Function<Pair, InternalRow> toOutput = expressions.toOutput();
          SQLMetric rows = metrics.get(JoinMetrics.Metric.ROWS);
          return Iterators.each(
              found,
              pair -> {
                rows.add(1);
                return toOutput.apply(pair);
              });
        });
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

  private PairExpressions expressions(boolean isSelfJoin) {
    Set<Integer> leftColumns = payloadColumns(left);
    Set<Integer> rightColumns = payloadColumns(right);
    if (isSelfJoin) {
      leftColumns.addAll(rightColumns);
      rightColumns.addAll(leftColumns);
    }
    List<Attribute> columns = new ArrayList<>();
    leftColumns.forEach(column -> columns.add(left.output().apply(column)));
    rightColumns.forEach(column -> columns.add(right.output().apply(column)));
    columns.add(produced(Source.SCORE, search.score().call().dataType()));
    columns.add(produced(Source.RANK, DataTypes.IntegerType));
    return PairExpressions.of(
        JoinSide.of(left, leftInput, List.copyOf(leftColumns), search.outer()),
        JoinSide.of(right, rightInput, List.copyOf(rightColumns), false),
        columns,
        Scala.list(conditions),
        value,
        Scala.list(output));
  }

  /** The output's column of that source, or an unused one. */
  private Attribute produced(Source source, DataType type) {
    return sources.contains(source)
        ? output.apply(sources.indexOf(source))
        : DataTypeUtils.toAttribute(DataTypes.createStructField(source.name(), type, true));
  }

  /** The positions of the child's columns that the conditions, the ranking or the output need. */
  private Set<Integer> payloadColumns(SparkPlan child) {
    AttributeSet needed =
        outputSet().$plus$plus(AttributeSet.apply(conditions)).$plus$plus(value.references());
    return IntStream.range(0, child.output().size())
        .filter(column -> needed.contains(child.output().apply(column)))
        .boxed()
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private JoinChild child(SparkPlan plan, JoinSide side) {
    return JoinChild.of(plan, side, plan.supportsColumnar() && readsBatches());
  }
}
