package io.arraylane.call;

import io.arraylane.analysis.registry.KMeansFunction;
import io.arraylane.analysis.registry.TableArguments;
import io.arraylane.analysis.registry.TableFunction;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Exists;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * {@code assign_clusters(TABLE(t), 'v', TABLE(centres))}: each row with its nearest centroid's
 * {@code cluster}, and its {@code distance} from that. It is a left join on {@code nearest_by}.
 */
final class AssignClustersFunction {
  static final TableFunction DEFINITION =
      new TableFunction(
          "assign_clusters",
          List.of("df", "vector", "centres", "metric"),
          3,
          "Adds to each row the cluster of its nearest centroid among the centres that kmeans gave, and its distance from that.",
          AssignClustersFunction::plan);

  // Spark may give the centres' columns new ids, so the join finds them by these names.
  private static final String CLUSTER = "__assigned_cluster";
  private static final String CENTROID = "__assigned_centroid";

  // Centroids that were trained by the cosine have length 1 within this, even if saved as text.
  private static final double UNIT_TOLERANCE = 1e-4;

  private AssignClustersFunction() {}

  private static LogicalPlan plan(TableArguments arguments) {
    LogicalPlan rows = arguments.table("df");
    LogicalPlan given = arguments.table("centres");
    Expression vector = arguments.vector(arguments.text("vector", ""), rows);
    for (String added : List.of("cluster", "distance")) {
      arguments.require(
          !Terms.isAmong(added, Terms.names(rows)),
          "df already has a column %s; drop or rename it first",
          added);
    }
    arguments.require(
        Terms.isAmong("cluster", Terms.names(given))
            && Terms.isAmong("centroid", Terms.names(given)),
        "centres must have the columns cluster and centroid, as kmeans gives them, but has %s",
        Terms.names(given));
    arguments.require(!given.isStreaming(), "centres cannot be a stream");
    Optional<String> metric =
        arguments.has("metric")
            ? Optional.of(KMeansFunction.metric(arguments))
            : KMeansFunction.trainedBy((Attribute) arguments.column("centres", "centroid", given));
    LogicalPlan centres =
        Terms.select(
            given,
            List.of(
                Trees.alias(arguments.column("centres", "cluster", given), CLUSTER),
                Trees.alias(arguments.vector("centroid", given), CENTROID)));
    return assign(
        rows,
        vector,
        metric.isPresent() ? centres : unlessAmbiguous(centres),
        metric.equals(Optional.of("cosine")));
  }

  private static LogicalPlan assign(
      LogicalPlan rows, Expression vector, LogicalPlan centres, boolean byCosine) {
    Expression centroid = column(CENTROID);
    Expression distance =
        Terms.call(byCosine ? "array_cosine_distance" : "array_distance", vector, centroid);
    // kmeans compares unit vectors by distance too. A cosine near 1 has too few digits for it.
    Expression rankedBy =
        byCosine
            ? Terms.score(
                "l2",
                Terms.call("array_normalize", vector),
                Terms.call("array_normalize", centroid))
            : distance;
    LogicalPlan joined = Terms.join(rows, centres, true, List.of(Terms.nearestBy(rankedBy, 1, 1)));
    // NaN sorts above infinity, so neither passes.
    Expression hasScore = Terms.call("<", distance, Trees.literal(Double.POSITIVE_INFINITY));
    List<Expression> columns = new ArrayList<>(Trees.output(rows));
    columns.add(Trees.alias(Terms.call("when", hasScore, column(CLUSTER)), "cluster"));
    columns.add(Trees.alias(Terms.call("when", hasScore, distance), "distance"));
    return Terms.searched(Terms.select(joined, columns));
  }

  /** Centres that have lost their metric were trained by L2, unless they all have length 1. */
  private static LogicalPlan unlessAmbiguous(LogicalPlan centres) {
    Expression excess =
        Terms.call("-", Terms.call("array_norm", column(CENTROID)), Trees.literal(1));
    LogicalPlan notUnit =
        new Filter(
            Terms.call(">", Terms.call("abs", excess), Trees.literal(UNIT_TOLERANCE)), centres);
    Expression check =
        Terms.call(
            "assert_true",
            new Exists(
                notUnit, Scala.seqOf(), NamedExpression.newExprId(), Scala.seqOf(), Scala.none()),
            Trees.literal(
                "assign_clusters: the centres do not say how they were trained, and all have length 1;"
                    + " pass the metric, 'cosine' or 'l2'"));
    return new Filter(new IsNull(check), centres);
  }

  private static Expression column(String name) {
    return new UnresolvedAttribute(Scala.seqOf(name));
  }
}
