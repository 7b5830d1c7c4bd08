package io.arraylane.join.run;

import io.arraylane.join.plan.CostModel;
import io.arraylane.join.plan.JoinPlanner;
import io.arraylane.join.plan.JoinShape;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.Search;
import io.arraylane.search.Formula;
import io.arraylane.search.Goal;
import io.arraylane.search.Ranking;
import io.arraylane.shuffle.Cluster;
import java.io.Serializable;

/** What the driver and every task know of one join, however it is cut into tasks. */
public record JoinContext(
    Search search,
    PairExpressions expressions,
    JoinMetrics metrics,
    Kernels kernels,
    Cluster cluster)
    implements Serializable {

  public Ranking ranking() {
    return search.ranking();
  }

  public JoinShape shape(boolean isSelf) {
    return new JoinShape(
        ranking(),
        search.score().precision().bytes(),
        search.outer(),
        isSelf,
        expressions.left().isKeyed(),
        !expressions.right().per().isEmpty(),
        expressions.showsRight());
  }

  public JoinPlanner planner(boolean isSelf) {
    return new JoinPlanner(cluster, shape(isSelf));
  }

  public CostModel model(StoredSide left, StoredSide right) {
    return new CostModel(cluster, shape(left.equals(right)), left.size(), right.size());
  }

  public RowBlock newBlock(JoinSide side) {
    return new RowBlock(side, search.score().precision());
  }

  /**
   * An exact search for the same matches, which gives a list for every row and no right payloads.
   */
  public JoinContext forIdsOnly() {
    return new JoinContext(
        new Search(search.score(), search.goal(), true),
        expressions.withoutOutput(),
        metrics,
        kernels,
        cluster);
  }

  /** Likewise for each row's k nearest by the bare score, whatever the threshold. */
  public JoinContext forNearest(int k) {
    Goal goal = Goal.best(Ranking.best(k, search.score().metric().isSimilarity()), Formula.SCORE);
    return new JoinContext(
        new Search(search.score(), goal, true),
        expressions.byBareScore(),
        metrics,
        kernels,
        cluster);
  }
}
