package io.arraylane.analysis.order;

import io.arraylane.function.join.PairScore;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.RoundBase;
import org.apache.spark.sql.catalyst.expressions.Sqrt;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationDef;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;

/** Follows a key back through a query's aliases, to see whether it is one of our scores. */
final class ScoreColumns {
  private record Question(ExprId column, boolean grows) {}

  private final LogicalPlan root;
  // What each column is made of: an alias's value, or the columns that a union or a CTE renames.
  private Map<ExprId, List<Expression>> sources;

  ScoreColumns(LogicalPlan root) {
    this.root = root;
  }

  /** True of a distance, and of such as {@code round(distance, 2)} and {@code 1 - similarity}. */
  boolean growsWithDistance(Expression key) {
    if (sources == null) {
      sources = new HashMap<>();
      index();
    }
    return follows(key, true, new HashSet<>());
  }

  private boolean follows(Expression node, boolean grows, Set<Question> asked) {
    if (node instanceof Attribute column) {
      return asked.add(new Question(column.exprId(), grows))
          && sources.getOrDefault(column.exprId(), List.of()).stream()
              .anyMatch(source -> follows(source, grows, asked));
    } else if (node instanceof Cast || node instanceof RoundBase || node instanceof Sqrt) {
      return follows(node.children().head(), grows, asked);
    } else if (node instanceof UnaryMinus minus) {
      return follows(minus.child(), !grows, asked);
    } else if (node instanceof Add sum) {
      return follows(sum.left(), grows, asked) || follows(sum.right(), grows, asked);
    } else if (node instanceof Subtract difference) {
      return follows(difference.left(), grows, asked) || follows(difference.right(), !grows, asked);
    } else if (node instanceof Multiply product) {
      return followsScaled(product.left(), product.right(), grows, asked)
          || followsScaled(product.right(), product.left(), grows, asked);
    } else if (node instanceof Divide quotient) {
      return followsScaled(quotient.left(), quotient.right(), grows, asked);
    }
    // Spark's own vector functions keep Spark's order.
    return !PairScore.isSparks(node)
        && PairScore.metricOf(node).filter(metric -> metric.isSimilarity() != grows).isPresent();
  }

  private boolean followsScaled(
      Expression term, Expression factor, boolean grows, Set<Question> asked) {
    Expression constant = factor instanceof Cast cast ? cast.child() : factor;
    return constant instanceof Literal number
        && follows(term, grows != number.toString().startsWith("-"), asked);
  }

  private void index() {
    List<LogicalPlan> nodes = Scala.list(root.collectWithSubqueries(Scala.total(node -> node)));
    Map<Long, LogicalPlan> commonTables = new HashMap<>();
    for (LogicalPlan node : nodes) {
      if (node instanceof CTERelationDef table && table.resolved()) {
        commonTables.put(table.id(), table);
      }
    }
    for (LogicalPlan node : nodes) {
      for (Expression each : Scala.list(node.expressions())) {
        if (each instanceof Alias alias && alias.resolved()) {
          add(alias.exprId(), alias.child());
        }
      }
      if (node instanceof Union union && union.resolved()) {
        Scala.list(union.children()).forEach(side -> addByPosition(union, side));
      } else if (node instanceof CTERelationRef use
          && use.resolved()
          && commonTables.containsKey(use.cteId())) {
        addByPosition(use, commonTables.get(use.cteId()));
      }
    }
  }

  private void addByPosition(LogicalPlan renamed, LogicalPlan source) {
    List<Attribute> names = Trees.output(renamed);
    List<Attribute> values = Trees.output(source);
    for (int i = 0; i < Math.min(names.size(), values.size()); i++) {
      add(names.get(i).exprId(), values.get(i));
    }
  }

  private void add(ExprId column, Expression source) {
    sources.computeIfAbsent(column, unseen -> new ArrayList<>()).add(source);
  }
}
