package io.arraylane.optimizer;

import io.arraylane.function.Verdict;
import io.arraylane.function.join.PairScore;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import java.util.Optional;
import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;

/**
 * Keeps {@code input_file_name()} and its two related functions working above our join. They tell
 * which file the running task is reading, but our join has read its sides before it gives a row.
 */
final class FileNames {
  private static final TreeNodeTag<Boolean> BELOW_A_USE =
      new TreeNodeTag<>("arraylane.belowFileName");

  private FileNames() {}

  /** Computes each such call on the side that reads files, and carries it up as a column. */
  static LogicalPlan carry(LogicalPlan plan) {
    return new JoinColumns(FileNames::isCall, FileNames::fromSide).rewrite(plan);
  }

  static void markJoinsBelowUses(LogicalPlan plan) {
    if (isUsedBy(plan)) {
      plan.foreach(
          node -> {
            if (node instanceof Join) {
              node.setTagValue(BELOW_A_USE, true);
            }
            return null;
          });
    } else {
      Scala.list(plan.children()).forEach(FileNames::markJoinsBelowUses);
    }
  }

  /**
   * Declines a join that uses only Spark's functions, if a file name is asked for above it. The
   * name then depends on Spark's plan, and such a query must give what it gives without Arraylane.
   */
  static Verdict<LogicalPlan> allow(Join join, LogicalPlan replacement) {
    return join.getTagValue(BELOW_A_USE).isDefined() && hasSparksScore(replacement)
        ? Verdict.declined(
            "the input file is asked for above the join; select it in one side, or use _metadata")
        : Verdict.taken(replacement);
  }

  /** As {@link #allow}, for a rule that runs before the joins are marked. */
  static boolean allowAnywhereIn(LogicalPlan query, LogicalPlan replacement) {
    return !hasSparksScore(replacement) || !query.exists(FileNames::isUsedBy);
  }

  private static boolean hasSparksScore(LogicalPlan plan) {
    return plan.exists(
        node -> node instanceof NearestJoin join && PairScore.isSparks(join.search.score().call()));
  }

  private static boolean isUsedBy(LogicalPlan node) {
    return node.expressions().exists(root -> Trees.any(root, FileNames::isCall));
  }

  private static boolean isCall(Expression node) {
    return node instanceof InputFileName
        || node instanceof InputFileBlockStart
        || node instanceof InputFileBlockLength;
  }

  private static Optional<JoinColumns.Widened> fromSide(NearestJoin join, Expression call) {
    boolean isLeft = readsFiles(join.left);
    if (!isLeft && !readsFiles(join.right)) {
      return Optional.empty();
    }
    JoinColumns.Widened side =
        JoinColumns.Widened.of(isLeft ? join.left : join.right, call, call.prettyName());
    LogicalPlan widened =
        join.withNewChildren(
            isLeft ? Scala.seqOf(side.plan(), join.right) : Scala.seqOf(join.left, side.plan()));
    // An unmatched row gets what Spark gives for no file.
    Expression none =
        call instanceof InputFileName
            ? Literal.create("", DataTypes.StringType)
            : Literal.create(-1L, DataTypes.LongType);
    Expression value = new Coalesce(Scala.seqOf(side.column().withNullability(true), none));
    return Optional.of(JoinColumns.Widened.of(widened, value, call.prettyName()));
  }

  private static boolean readsFiles(LogicalPlan side) {
    return side.exists(
        node ->
            node instanceof LogicalRelation
                || node instanceof HiveTableRelation
                || node instanceof DataSourceV2Relation);
  }
}
