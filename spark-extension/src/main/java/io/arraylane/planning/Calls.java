package io.arraylane.planning;

import io.arraylane.analysis.registry.ClientCall;
import io.arraylane.analysis.registry.LateRegistration;
import io.arraylane.interop.Columns;
import io.arraylane.interop.TableCalls;
import io.arraylane.interop.Trees;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Where the Java API, and Python without Connect, hand their arguments to a table function. */
public final class Calls {
  private Calls() {}

  /**
   * It also readies a session that was started without the extension.
   *
   * @param arguments by name: a Dataset, a Column, a constant, or a list of those
   */
  public static Dataset<Row> run(SparkSession session, String function, Map<String, ?> arguments) {
    if (!LateRegistration.hasExtension(session)) {
      Injections.intoRunning(session);
    }
    List<Expression> namesAndValues = new ArrayList<>();
    arguments.forEach(
        (name, values) -> {
          for (Object value : values instanceof List<?> list ? list : Arrays.asList(values)) {
            namesAndValues.add(Trees.literal(name));
            namesAndValues.add(expression(value, session));
          }
        });
    return Columns.query(ClientCall.of(function, namesAndValues), session);
  }

  private static Expression expression(Object value, SparkSession session) {
    if (value instanceof Dataset<?> table) {
      return TableCalls.table(table.queryExecution().commandExecuted());
    }
    return value instanceof Column column
        ? Columns.expression(column, session)
        : Trees.literal(value);
  }
}
