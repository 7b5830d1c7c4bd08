package io.arraylane.planning;

import io.arraylane.analysis.registry.LateRegistration;
import io.arraylane.interop.Columns;
import io.arraylane.optimizer.JoinByRank;
import io.arraylane.plan.NearestJoin;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Readies a join on {@code nearest_by}, and its session, for the Java and Python APIs. */
public final class NearestJoins {
  private NearestJoins() {}

  /** The same join, such that it also runs in a session without the extension. */
  public static Dataset<Row> planned(Dataset<Row> joined) {
    // This refuses a bad join now, and not when it is first run.
    Dataset<Row> planned = Columns.rewritten(joined, JoinByRank::rewrite);
    if (LateRegistration.hasExtension(joined.sparkSession())) {
      return joined;
    }
    Injections.intoRunning(joined.sparkSession());
    return planned;
  }

  public static boolean largestIsNearest(Dataset<Row> joined) {
    LogicalPlan plan = JoinByRank.rewrite(joined.queryExecution().analyzed());
    NearestJoin join = (NearestJoin) plan.find(node -> node instanceof NearestJoin).get();
    return join.search.ranking().largestFirst();
  }
}
