package io.arraylane.call;

import io.arraylane.analysis.registry.TableArguments;
import io.arraylane.analysis.registry.TableFunction;
import io.arraylane.interop.Scala;
import io.arraylane.plan.IndexStatement;
import io.arraylane.vectorindex.build.IndexCommand;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The statements about vector indexes, for Java and Python, which send no SQL text. */
final class IndexFunction {
  static final TableFunction DEFINITION =
      new TableFunction(
          "arraylane_index",
          List.of("action", "table", "name", "column", "metric", "lenient"),
          2,
          "For the use of Arraylane's Java and Python APIs. In SQL, write CREATE VECTOR INDEX.",
          IndexFunction::plan);

  private IndexFunction() {}

  private static LogicalPlan plan(TableArguments arguments) {
    List<String> table =
        Scala.list(UnresolvedAttribute.parseAttributeName(arguments.text("table", "")));
    return IndexCommand.of(
        new IndexStatement.Request(
            IndexStatement.Action.valueOf(arguments.text("action", "")),
            arguments.text("name", ""),
            table,
            arguments.text("column", ""),
            arguments.has("metric") ? Map.of("metric", arguments.text("metric", "")) : Map.of(),
            arguments.integer("lenient", 0) != 0));
  }
}
