package io.arraylane.optimizer;

import io.arraylane.function.join.RowDigest;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/**
 * A plan whose rows have an id that a retried task gives again: a digest of the row's values, and a
 * number that tells identical rows apart. Which copy gets which number makes no difference. A
 * counter would not do, since rows may arrive in another order the second time.
 *
 * @param id the two columns
 */
record RowIds(LogicalPlan plan, List<Expression> id) {
  static RowIds of(LogicalPlan rows) {
    Alias digest = Trees.alias(digestOf(Trees.output(rows)), "row_digest");
    List<Expression> partition = List.of(digest.toAttribute());
    SortOrder anyOrder = Singletons.ascending(digest.toAttribute());
    Window numbered = numbered(Expressions.withColumn(rows, digest), partition, List.of(anyOrder));
    return new RowIds(numbered, List.of(digest.toAttribute(), numbered.output().last()));
  }

  /** The rows with {@code row_number()} as a last column. */
  static Window numbered(LogicalPlan rows, List<Expression> partition, List<SortOrder> order) {
    RowNumber number = new RowNumber();
    WindowSpecDefinition window =
        new WindowSpecDefinition(Scala.seq(partition), Scala.seq(order), number.frame());
    Alias column = Trees.alias(new WindowExpression(number, window), "row_number");
    return new Window(
        Trees.named(List.of(column)), Scala.seq(partition), Scala.seq(order), rows, Scala.none());
  }

  /**
   * Once Spark has pruned the projection that computes a digest, this leaves in the digest only the
   * columns that the query uses. The others need then not be read.
   */
  static LogicalPlan withoutUnusedColumns(LogicalPlan node) {
    if (!(node instanceof Project)
        || !node.expressions().exists(each -> Trees.contains(each, RowDigest.class))) {
      return node;
    }
    List<Attribute> used =
        Trees.output(node.children().head()).stream()
            .filter(
                column ->
                    node.expressions()
                        .exists(
                            each ->
                                !Trees.contains(each, RowDigest.class)
                                    && each.references().contains(column)))
            .toList();
    return Trees.mapExpressions(
        node, root -> Trees.up(root, each -> each instanceof RowDigest ? digestOf(used) : each));
  }

  private static Expression digestOf(List<Attribute> columns) {
    return new RowDigest(Expressions.struct(List.copyOf(columns)));
  }
}
