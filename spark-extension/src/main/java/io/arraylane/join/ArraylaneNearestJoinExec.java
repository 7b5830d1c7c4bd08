package io.arraylane.join;

import io.arraylane.config.Settings;
import io.arraylane.interop.GridRdd;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.PlanNode;
import io.arraylane.interop.Scala;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.Search;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Seq;

/**
 * Scores blocks of left rows against blocks of right rows. {@link JoinGrid} decides who meets whom.
 */
public final class ArraylaneNearestJoinExec extends PlanNode {
  private static final long serialVersionUID = 1L;

  private final Search search;
  private final Expression leftVector;
  private final Expression rightVector;
  private final Seq<Expression> conditions;
  private final Attribute score;
  private final Seq<Attribute> output;
  private final SparkPlan left;
  private final SparkPlan right;
  private JoinMetrics joinMetrics;

  /** The output is any of the two sides' columns and the score. */
  public ArraylaneNearestJoinExec(
      Search search,
      Expression leftVector,
      Expression rightVector,
      Seq<Expression> conditions,
      Attribute score,
      Seq<Attribute> output,
      SparkPlan left,
      SparkPlan right) {
    super(search, leftVector, rightVector, conditions, score, output, left, right);
    this.search = search;
    this.leftVector = leftVector;
    this.rightVector = rightVector;
    this.conditions = conditions;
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
    JoinSide lefts = JoinSide.of(left, leftVector, this::isCarried);
    JoinSide rights = JoinSide.of(right, rightVector, this::isCarried);
    PairLayout layout = PairLayout.of(lefts, rights, score, conditions, output);
    JoinMetrics metrics = joinMetrics();
    Search what = search;
    Kernels kernels = Settings.kernels();
    JoinGrid grid =
        JoinGrid.arrange(layout, lefts.rows(left), rights.rows(right), search.ranking(), conf());
    metrics.describe(grid, sparkContext());
    RDD<UnsafeRow> pairs =
        new GridRdd<>(
            grid.lefts(),
            grid.rights(),
            (some, others) -> new JoinTask(what, layout, metrics, kernels, some, others));
    if (search.ranking().isLimited() && grid.rights().getNumPartitions() > 1) {
      pairs =
          Partitions.map(
              Partitions.shuffle(pairs, layout.columns(), grid.mergeTasks()),
              UnsafeRow.class,
              (partition, partial) -> new BestPairs(what, layout).addAll(partial).iterator());
    }
    return Partitions.map(
        pairs,
        InternalRow.class,
        (partition, found) -> {
          UnsafeProjection result = layout.toOutput();
          return Partitions.each(
              found,
              pair -> {
                metrics.rows().add(1);
                return result.apply(pair);
              });
        });
  }

  private boolean isCarried(Attribute column) {
    return outputSet().contains(column)
        || conditions.exists(each -> each.references().contains(column));
  }
}
