package io.arraylane.join.run;

import io.arraylane.join.plan.CostModel;
import io.arraylane.join.plan.JoinPlan;
import io.arraylane.join.plan.JoinPlanner;
import io.arraylane.shuffle.StoredRows;
import java.util.List;
import org.apache.spark.rdd.RDD;

/** Runs an exact plan on two stored sides, and gives each left row's final matches. */
public final class SearchStage {
  private SearchStage() {}

  /** Final lists, and the spec that says what they hold. */
  public record Matches(SearchSpec spec, RDD<MatchList> lists) {}

  public static JoinPlan.Exact plan(JoinContext context, StoredSide left, StoredSide right) {
    JoinPlanner planner = context.planner(left.equals(right));
    return left.side().isKeyed()
        ? planner.byKey(left.size(), right.size(), left.groupsWith(right))
        : planner.exact(left.size(), right.size());
  }

  public static Matches run(
      JoinContext context, JoinPlan.Exact plan, StoredSide left, StoredSide right) {
    CostModel model = context.model(left, right);

    SearchSpec spec =
        SearchSpec.of(
            context, model, model.shape().needsMerge(plan.splitsRows()), context.search().outer());
    StoredRows lefts = left.rows();
    StoredRows rights = right.rows();
    RDD<MatchList> found =
        StoredRows.tasks(
            plan.tasks(),
            List.of(lefts, rights),
            MatchList.class,
            pairs -> new SearchTask(spec).search(pairs, lefts, rights, null));
    return new Matches(
        spec, spec.isMerged() ? TopKMerge.merge(spec, left, plan.cost(), found) : found);
  }
}
