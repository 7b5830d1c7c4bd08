package io.arraylane.optimizer;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.shim.PruningSubqueries;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.execution.datasources.v2.V2ScanRelationPushDown;
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Dynamic partition pruning, which Spark does only for joins of its own. If one side is partitioned
 * by a key, a subquery first reads the keys of the other side, and only their partitions are
 * scanned.
 *
 * <p>The other side may give other rows each time it is computed. So the subquery does not compute
 * it, but reads the keys from the files below it, whose list is fixed. That may give too many keys,
 * but never too few.
 */
final class PrunePartitionsByKeys {
  private PrunePartitionsByKeys() {}

  static LogicalPlan rewrite(LogicalPlan plan) {
    return SQLConf.get().dynamicPartitionPruningEnabled()
            && !(plan instanceof Subquery subquery && subquery.correlated())
        ? plan.transformUp(
            Scala.total(node -> node instanceof NearestJoin join ? prune(join) : node))
        : plan;
  }

  private static LogicalPlan prune(NearestJoin join) {
    // A subquery's plan comes here twice. The sides of a self-join must stay the same.
    if (join.leftInput.keys().isEmpty()
        || join.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY())
        || join.left.sameResult(join.right)) {
      return join;
    }
    LogicalPlan left = join.left;
    LogicalPlan right = join.right;
    for (int i = 0; i < join.leftInput.keys().size(); i++) {
      Expression leftKey = join.leftInput.keys().get(i);
      Expression rightKey = join.rightInput.keys().get(i);
      Optional<Expression> ofRight = filter(join.right, rightKey, join.left, leftKey);
      if (ofRight.isPresent()) {
        right = new Filter(ofRight.get(), right);
      } else if (!join.search.outer()) {
        left =
            Expressions.filtered(
                left, filter(join.left, leftKey, join.right, rightKey).stream().toList());
      }
    }
    return join.withNewChildren(Scala.seqOf(left, right));
  }

  /**
   * The test that {@code key} is among the other side's, if that is likely to spare more than it
   * costs.
   */
  private static Optional<Expression> filter(
      LogicalPlan side, Expression key, LogicalPlan other, Expression otherKey) {
    if (side.isStreaming()) {
      return Optional.empty();
    }
    return keysOf(other, otherKey)
        .filter(keys -> partitionedScan(side, key).filter(scan -> pays(keys, scan)).isPresent())
        .map(keys -> PruningSubqueries.isAmong(key, keys));
  }

  private static Optional<LogicalPlan> partitionedScan(LogicalPlan side, Expression key) {
    // Only the scan of a table such as Iceberg's knows what it can skip, and Spark builds that
    // later.
    boolean needsScan =
        side.exists(
            node ->
                node instanceof DataSourceV2Relation table
                    && table.table().partitioning().length > 0);
    return Scala.optional(
        PartitionPruning.getFilterableTableScan(
            key, needsScan ? V2ScanRelationPushDown.apply(side) : side));
  }

  private static boolean pays(LogicalPlan keys, LogicalPlan scan) {
    if (scan instanceof DataSourceV2ScanRelation) {
      // Such a table may be bucketed by a key of many values, and the driver collects them all.
      return bytes(keys) <= SQLConf.get().autoBroadcastJoinThreshold();
    }
    return keys.exists(node -> node instanceof Filter)
        || bytes(keys.collectLeaves().head()) < bytes(scan);
  }

  private static double bytes(LogicalPlan plan) {
    return plan.stats().sizeInBytes().toDouble();
  }

  /**
   * A repeatable plan of one column, which has every value that the key can have in {@code plan}.
   */
  private static Optional<LogicalPlan> keysOf(LogicalPlan plan, Expression key) {
    if (!isColumn(key)) {
      return Optional.empty();
    }
    ProjectionChain chain = ProjectionChain.from(plan);
    Expression inlined = chain.inline().apply(key);
    if (isRepeatable(chain.base()) && isColumn(inlined)) {
      // A later filter may rely on an earlier one, so none is kept after one that is left out.
      List<Expression> filters =
          chain.filters().stream().takeWhile(PrunePartitionsByKeys::isRepeatable).toList();
      boolean isSelective = filters.stream().anyMatch(each -> !(each instanceof IsNotNull));
      return Optional.of(
          new Project(
              Trees.named(List.of(Trees.alias(inlined, "pruning_key"))),
              isSelective ? Expressions.filtered(chain.base(), filters) : chain.base()));
    } else if (plan instanceof Project project) {
      return keysOf(project.child(), Expressions.below(project, key));
    }
    return Scala.list(plan.children()).stream()
        .filter(input -> keepsValues(plan) && Expressions.isOf(key, input))
        .findFirst()
        .flatMap(input -> keysOf(input, key));
  }

  /** A column, perhaps widened: it cannot fail, and is NULL where an outer join pads with NULL. */
  private static boolean isColumn(Expression key) {
    return key instanceof Cast cast
        ? Cast.canUpCast(cast.child().dataType(), cast.dataType()) && isColumn(cast.child())
        : key instanceof Attribute;
  }

  /** Whether a column that passes through the operator gains no new value but NULL. */
  private static boolean keepsValues(LogicalPlan node) {
    return node instanceof Join
        || node instanceof NearestJoin
        || node instanceof Sample
        || JoinColumns.passesRowsOn(node);
  }

  private static boolean isRepeatable(LogicalPlan leaf) {
    return !leaf.isStreaming()
        && (leaf instanceof LocalRelation
            || (leaf instanceof LogicalRelation table
                && table.relation() instanceof HadoopFsRelation));
  }

  private static boolean isRepeatable(Expression filter) {
    return Expressions.isEvaluable(filter)
        && !Trees.any(
            filter,
            node -> node instanceof UserDefinedExpression || node instanceof NonSQLExpression);
  }
}
