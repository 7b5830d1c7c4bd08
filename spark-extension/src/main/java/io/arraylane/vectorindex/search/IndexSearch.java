package io.arraylane.vectorindex.search;

import io.arraylane.interop.LogicalNode;
import io.arraylane.interop.Scala;
import io.arraylane.plan.NearestJoin;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/** A {@link NearestJoin} whose right side is the scan of a table with a vector index. */
public final class IndexSearch extends LogicalNode {
  private static final long serialVersionUID = 1L;

  final IndexQuery query;
  final Attribute score;
  final Seq<Attribute> rank;

  /** Each row's position in its file: a column of {@link #right}, and one of {@link #positions}. */
  final Seq<Attribute> position;

  final LogicalPlan left;
  final LogicalPlan right;

  /** The same rows as {@link #right} or more, without their vectors. */
  final LogicalPlan positions;

  /** Public for Spark, which copies a node through its constructor. */
  public IndexSearch(
      IndexQuery query,
      Attribute score,
      Seq<Attribute> rank,
      Seq<Attribute> position,
      LogicalPlan left,
      LogicalPlan right,
      LogicalPlan positions) {
    super(query, score, rank, position, left, right, positions);
    this.query = query;
    this.score = score;
    this.rank = rank;
    this.position = position;
    this.left = left;
    this.right = right;
    this.positions = positions;
  }

  /** The same search without the index. */
  public NearestJoin join() {
    return query.join(query.search, score, rank, left, right);
  }

  /** The operator that gives these of its columns. */
  public SparkPlan operator(Seq<Attribute> columns, Function<LogicalPlan, SparkPlan> planLater) {
    return new ArraylaneIndexSearchExec(
        query,
        left.maxRows().exists(rows -> (Long) rows <= 1),
        position.head(),
        Scala.list(columns).stream().map(this::kindOf).toList(),
        columns,
        planLater.apply(left),
        planLater.apply(right),
        planLater.apply(positions));
  }

  private PairLayout.Source kindOf(Attribute column) {
    return column.semanticEquals(score)
        ? PairLayout.Source.SCORE
        : rank.exists(column::semanticEquals) ? PairLayout.Source.RANK : PairLayout.Source.SIDE;
  }

  @Override
  public Seq<Attribute> output() {
    return join().output();
  }

  @Override
  public Option<Object> maxRows() {
    return join().maxRows();
  }

  @Override
  public Statistics stats() {
    return join().stats();
  }

  @Override
  public AttributeSet producedAttributes() {
    return join().producedAttributes();
  }
}
