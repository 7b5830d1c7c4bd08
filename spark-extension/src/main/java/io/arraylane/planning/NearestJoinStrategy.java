package io.arraylane.planning;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.join.ArraylaneNearestJoinExec;
import io.arraylane.plan.NearestJoin;
import io.arraylane.vectorindex.search.ArraylaneIndexNotUsedExec;
import io.arraylane.vectorindex.search.IndexSearch;
import io.arraylane.vectorindex.search.UseVectorIndex;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;

/**
 * Plans our join together with the projection and filter above it, so that it carries no vector
 * without need.
 */
final class NearestJoinStrategy extends SparkStrategy {
  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof Project project) {
      // Spark keeps no projection below a filter.
      Optional<Expression> condition =
          project.child() instanceof Filter filter
              ? Optional.of(filter.condition())
              : Optional.empty();
      LogicalPlan input =
          condition.isPresent() ? project.child().children().head() : project.child();
      if (isSearch(input)) {
        return Scala.seqOf(projected(project, condition, input));
      }
    }
    return isSearch(plan) ? Scala.seqOf(operator(plan, plan.output())) : Scala.seqOf();
  }

  private static boolean isSearch(LogicalPlan plan) {
    return plan instanceof NearestJoin || plan instanceof IndexSearch;
  }

  private SparkPlan projected(Project project, Optional<Expression> condition, LogicalPlan search) {
    NearestJoin join =
        search instanceof IndexSearch indexed ? indexed.join() : (NearestJoin) search;
    List<Expression> columns =
        Trees.expressions(project.projectList()).stream().map(join::withScore).toList();
    AttributeSet used =
        AttributeSet.apply(Scala.seq(Stream.concat(columns.stream(), condition.stream()).toList()));
    SparkPlan pairs =
        operator(search, Scala.seq(Trees.output(join).stream().filter(used::contains).toList()));
    return new ProjectExec(
        Trees.named(columns),
        condition.<SparkPlan>map(test -> new FilterExec(test, pairs)).orElse(pairs));
  }

  private SparkPlan operator(LogicalPlan search, Seq<Attribute> output) {
    if (search instanceof IndexSearch indexed) {
      return indexed.operator(output, side -> planLater(side));
    }
    NearestJoin join = (NearestJoin) search;
    SparkPlan pairs =
        ArraylaneNearestJoinExec.of(join, output, planLater(join.left), planLater(join.right));
    return UseVectorIndex.whyNotUsed(join)
        .<SparkPlan>map(reason -> new ArraylaneIndexNotUsedExec(reason, pairs))
        .orElse(pairs);
  }
}
