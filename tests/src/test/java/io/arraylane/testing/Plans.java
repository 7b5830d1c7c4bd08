package io.arraylane.testing;

import io.arraylane.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;

/** Looks into the plan that ran. Collect the same {@code Dataset} first. */
public final class Plans {
  private Plans() {}

  /** Every operator, through adaptive stages and subqueries. */
  public static List<SparkPlan> nodes(Dataset<?> query) {
    List<SparkPlan> found = new ArrayList<>();
    visit(query.queryExecution().executedPlan(), found);
    return found;
  }

  public static List<String> names(Dataset<?> query) {
    return nodes(query).stream().map(node -> node.nodeName().trim()).toList();
  }

  /** The total of a metric over the operators whose name starts with {@code operator}. */
  public static long metric(Dataset<?> query, String operator, String metric) {
    return nodes(query).stream()
        .filter(node -> node.nodeName().startsWith(operator) && node.metrics().contains(metric))
        .mapToLong(node -> node.metrics().apply(metric).value())
        .sum();
  }

  public static String text(Dataset<?> query) {
    return query.queryExecution().executedPlan().toString();
  }

  private static void visit(SparkPlan node, List<SparkPlan> found) {
    found.add(node);
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      visit(adaptive.executedPlan(), found);
    } else if (node instanceof QueryStageExec stage) {
      visit(stage.plan(), found);
    }
    Scala.list(node.children()).forEach(child -> visit(child, found));
    Scala.list(node.subqueries()).forEach(subquery -> visit(subquery, found));
  }
}
