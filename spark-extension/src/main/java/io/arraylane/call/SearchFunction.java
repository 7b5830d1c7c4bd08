package io.arraylane.call;

import io.arraylane.analysis.registry.ClientCall;
import io.arraylane.analysis.registry.TableArguments;
import io.arraylane.analysis.registry.TableFunction;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.GlobalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/** {@code search(TABLE(items), 'v', array(0F, 1F), 10)}: one vector's nearest rows, in order. */
final class SearchFunction {
  static final TableFunction DEFINITION =
      new TableFunction(
          "search",
          List.of("df", "vector", "query", "k", "metric", "recall", "score"),
          3,
          "Returns the k rows that are nearest to one vector, nearest first, with their score.",
          SearchFunction::plan);

  private static final int DEFAULT_K = 10;
  private static final String QUERY = "__search_query";

  private SearchFunction() {}

  private static LogicalPlan plan(TableArguments arguments) {
    LogicalPlan table = arguments.table("df");
    arguments.require(
        !table.isStreaming(), "df cannot be a stream; search each batch in foreachBatch");
    Expression vector = arguments.vector(arguments.text("vector", ""), table);
    int k = Terms.count(arguments, DEFAULT_K);
    String metric = arguments.text("metric", "cosine");
    arguments.require(
        Terms.isMetric(metric), "metric must be one of %s, but is '%s'", Terms.metrics(), metric);
    String name =
        Terms.newName(arguments, "score", arguments.text("score", "score"), Terms.names(table));

    Expression query = arguments.value("query");
    LogicalPlan candidates = table;
    if (arguments.recall() < 1) {
      // Only a join can use a recall, and with it an index.
      LogicalPlan queries = Terms.select(new OneRowRelation(), List.of(Trees.alias(query, QUERY)));
      query = new UnresolvedAttribute(Scala.seqOf(QUERY));
      candidates =
          Terms.join(
              queries,
              table,
              false,
              List.of(Terms.nearestBy(Terms.score(metric, query, vector), k, arguments.recall())));
    }
    List<Expression> columns = new ArrayList<>(Trees.output(table));
    columns.add(Trees.alias(Terms.score(metric, query, vector), name));
    return ClientCall.afterResolving(
        Terms.searched(Terms.select(candidates, columns)), scored -> best(scored, metric, k));
  }

  /** Rows with no score are dropped last, since a filter before the sort would score twice. */
  private static LogicalPlan best(LogicalPlan scored, String metric, int k) {
    Attribute score = scored.output().last();
    SortOrder nearestFirst = Trees.sortKey(score, !Terms.isSimilarity(metric), false);
    LogicalPlan sorted = new Sort(Scala.seqOf(nearestFirst), true, scored, Scala.none());
    Expression count = Trees.literal(k);
    return new Filter(new IsNotNull(score), new GlobalLimit(count, new LocalLimit(count, sorted)));
  }
}
