package io.arraylane.optimizer;

import io.arraylane.function.join.ScoreExpressions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.analysis.DeduplicateRelations;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * Gives new column ids to each table that a stream is joined to. In a streaming query, Spark lets
 * two uses of one table share their ids, with only aliases to tell them apart. It keeps those
 * aliases below its own joins, but would remove them below ours, and so mix up the two sides.
 */
public final class RenewTablesOfStreams {
  private static final TreeNodeTag<Boolean> IS_TABLE =
      new TreeNodeTag<>("arraylane.joinedToStream");

  private RenewTablesOfStreams() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    if (!plan.isStreaming()
        || !plan.exists(
            node ->
                node.expressions()
                    .exists(each -> Expressions.hasScore(ScoreExpressions.expanded(each))))) {
      return plan;
    }
    LogicalPlan marked =
        plan.transformUp(
            Scala.total(
                node ->
                    node instanceof Join && node.isStreaming()
                        ? node.mapChildren(RenewTablesOfStreams::marked)
                        : node));
    return marked.transformUpWithNewOutput(
        Scala.total(RenewTablesOfStreams::renewed), node -> false, node -> true);
  }

  /** Whether ids are still shared. This rule does not reach the table of a LATERAL or an EXISTS. */
  static boolean sharesIds(LogicalPlan left, LogicalPlan right) {
    return (left.isStreaming() || right.isStreaming())
        && left.collectLeaves()
            .exists(
                one ->
                    right.exists(other -> one.outputSet().intersect(other.outputSet()).nonEmpty()));
  }

  private static LogicalPlan marked(LogicalPlan side) {
    if (side.isStreaming()) {
      return side;
    }
    LogicalPlan marker = new Project(Trees.named(Trees.output(side)), side);
    marker.setTagValue(IS_TABLE, true);
    return marker;
  }

  /** The node's replacement, and each old column with its new one. */
  private static Tuple2<LogicalPlan, Seq<Tuple2<Attribute, Attribute>>> renewed(LogicalPlan node) {
    if (node.getTagValue(IS_TABLE).isEmpty()) {
      return new Tuple2<>(node, Scala.seqOf());
    }
    // Spark renews the right side of a self-join.
    LogicalPlan table = node.children().head();
    LogicalPlan copy =
        DeduplicateRelations.apply(
                new Join(table, table, Singletons.CROSS, Scala.none(), JoinHint.NONE()))
            .children()
            .last();
    return new Tuple2<>(
        copy,
        Scala.seq(
            IntStream.range(0, table.output().size())
                .mapToObj(i -> new Tuple2<>(table.output().apply(i), copy.output().apply(i)))
                .toList()));
  }
}
