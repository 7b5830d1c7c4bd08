package io.arraylane.optimizer;

import io.arraylane.function.Call;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Computes {@code ORDER BY f(v)} in a projection below the sort. Spark would evaluate the key for
 * each comparison, and carry the vector through the shuffle to do so.
 */
public final class ProjectSortKeys {
  private ProjectSortKeys() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    return plan.containsPattern(TreePattern.SORT())
        ? plan.transformUp(
            Scala.total(
                node ->
                    node instanceof Sort sort
                        ? project(sort, key -> Trees.any(key, Call::isWorthABatch))
                        : node))
        : plan;
  }

  /** With the keys that are picked computed below it. */
  static LogicalPlan project(Sort sort, Predicate<Expression> picks) {
    List<Expression> columns = new ArrayList<>(Scala.list(sort.child().output()));
    int passedThrough = columns.size();
    LogicalPlan sorted =
        Trees.<LogicalPlan>mapExpressions(
            sort,
            order ->
                Trees.mapChildren(
                    order,
                    key -> {
                      if (!key.deterministic() || !picks.test(key)) {
                        return key;
                      }
                      Alias alias = Trees.alias(key, "sort_key");
                      columns.add(alias);
                      return alias.toAttribute();
                    }));
    if (columns.size() == passedThrough) {
      return sort;
    }
    return new Project(
        Trees.named(columns.subList(0, passedThrough)),
        sorted.withNewChildren(Scala.seqOf(new Project(Trees.named(columns), sort.child()))));
  }
}
