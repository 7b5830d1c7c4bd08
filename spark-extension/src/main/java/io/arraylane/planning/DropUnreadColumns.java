package io.arraylane.planning;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Below the filter of its deletion vectors, Delta builds a struct that nothing reads, after Spark
 * has pruned columns. It would keep the whole query from running in batches.
 */
final class DropUnreadColumns {
  private DropUnreadColumns() {}

  static SparkPlan rewrite(SparkPlan node) {
    if (!(node instanceof ProjectExec top
        && top.child() instanceof FilterExec filter
        && filter.child() instanceof ProjectExec below
        && UseFastParquetReader.isOurScan(below.child()))) {
      return node;
    }
    List<Expression> read =
        Trees.expressions(below.projectList()).stream()
            .filter(
                each ->
                    top.references().contains(Trees.attribute(each))
                        || filter.references().contains(Trees.attribute(each)))
            .toList();
    if (read.size() == below.projectList().size()) {
      return node;
    }
    SparkPlan pruned = new ProjectExec(Trees.named(read), below.child());
    pruned.copyTagsFrom(below);
    return top.withNewChildren(Scala.seqOf(filter.withNewChildren(Scala.<SparkPlan>seqOf(pruned))));
  }
}
