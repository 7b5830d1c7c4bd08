package io.arraylane.optimizer;

import io.arraylane.config.Settings;
import io.arraylane.function.PairScore;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.plan.Rankings;
import io.arraylane.plan.Search;
import io.arraylane.search.Formula;
import io.arraylane.search.Goal;
import io.arraylane.search.Ranking;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.optimizer.InferWindowGroupLimit;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import scala.collection.immutable.Seq;

/**
 * Finds {@code row_number() OVER (PARTITION BY left keys ORDER BY distance) <= k} over a cross
 * join. The first k of a partition are among the first k of its left rows, so our join need give no
 * others. The window and its filter stay, and decide.
 */
public final class PruneRankedPairs {
  private PruneRankedPairs() {}

  public static LogicalPlan rewrite(LogicalPlan plan) {
    return !plan.containsPattern(TreePattern.WINDOW()) || !Settings.columnar()
        ? plan
        : plan.transformUp(
            Scala.total(
                node ->
                    node instanceof Filter filter && filter.child() instanceof Window window
                        ? prune(filter, window)
                        : node));
  }

  private static LogicalPlan prune(Filter filter, Window window) {
    List<Expression> functions = Trees.expressions(window.windowExpressions());
    if (window.orderSpec().isEmpty()
        || !functions.stream()
            .allMatch(each -> computes(each, RowNumber.class) || computes(each, Rank.class))) {
      return filter;
    }
    int k =
        functions.stream()
            .flatMap(
                each ->
                    Scala.optional(
                        InferWindowGroupLimit.extractLimits(
                            filter.condition(), Trees.attribute(each)))
                        .stream())
            .mapToInt(limit -> (Integer) limit)
            .min()
            .orElse(0);
    if (k < 1 || k > Ranking.MAX_K) {
      return filter;
    }
    boolean keepsTies =
        window.orderSpec().size() > 1
            || functions.stream().anyMatch(each -> computes(each, Rank.class));
    SortOrder order = window.orderSpec().head();
    LogicalPlan pruned =
        below(
            window.child(),
            Scala.list(window.partitionSpec()),
            order.child(),
            Rankings.of(order, k, keepsTies));
    return filter.withNewChildren(Scala.seqOf(window.withNewChildren(Scala.seqOf(pruned))));
  }

  private static boolean computes(Expression column, Class<?> function) {
    return Trees.unaliased(column) instanceof WindowExpression call
        && function.isInstance(call.windowFunction());
  }

  /** Descends through projections, spelling the keys and the score in their inputs. */
  private static LogicalPlan below(
      LogicalPlan node, List<Expression> keys, Expression score, Ranking ranking) {
    if (node instanceof Project project
        && project.expressions().forall(Expression::deterministic)) {
      Map<ExprId, Expression> aliases = new HashMap<>();
      Trees.expressions(project.projectList())
          .forEach(each -> aliases.put(Trees.attribute(each).exprId(), Trees.unaliased(each)));
      UnaryOperator<Expression> inline =
          root ->
              Trees.up(
                  root,
                  each ->
                      each instanceof Attribute column
                          ? aliases.getOrDefault(column.exprId(), each)
                          : each);
      return node.mapChildren(
          child -> below(child, keys.stream().map(inline).toList(), inline.apply(score), ranking));
    }
    if (!(node instanceof Join join)
        || !ScoredJoins.comparesAllPairs(join)
        || !ScoredJoins.isPlain(score)
        || !keys.stream().allMatch(Expression::deterministic)) {
      return node;
    }
    for (Seq<LogicalPlan> sides :
        List.of(join.children(), Scala.seqOf(join.right(), join.left()))) {
      Optional<PairScore.Across> vectors = PairScore.across(score, sides.head(), sides.last());
      if (vectors.isPresent()
          && keys.stream().allMatch(key -> key.references().subsetOf(sides.head().outputSet()))) {
        Search search = new Search(vectors.get().score(), Goal.best(ranking, Formula.SCORE), false);
        return NearestJoin.replacing(
            join.withNewChildren(sides), search, vectors.get(), ScoredJoins.conditions(join));
      }
    }
    return node;
  }
}
