package io.arraylane.call;

import io.arraylane.analysis.registry.ClientCall;
import io.arraylane.analysis.registry.KMeansFunction;
import io.arraylane.analysis.registry.TableFunction;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;

/** All our table functions. Each is also a call in Java and in Python, under the same name. */
public final class TableFunctions {
  private static final List<TableFunction> ALL =
      List.of(
          NearestJoinFunction.DEFINITION,
          SearchFunction.DEFINITION,
          DuplicateFunctions.DEDUPLICATE,
          DuplicateFunctions.DUPLICATES,
          DuplicateFunctions.GROUPS,
          KMeansFunction.DEFINITION,
          AssignClustersFunction.DEFINITION);

  private TableFunctions() {}

  public static void register(TableFunctionRegistry registry) {
    ALL.forEach(function -> function.register(registry));
    IndexFunction.DEFINITION.register(registry);
    ClientCall.register(registry);
  }
}
