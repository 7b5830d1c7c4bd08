package io.arraylane.analysis.registry;

import io.arraylane.interop.CommandNode;
import io.arraylane.shim.Registries;
import java.util.function.Consumer;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.command.CreateFunctionCommand;
import org.apache.spark.sql.execution.command.CreateSQLFunctionCommand;
import org.apache.spark.sql.execution.command.DropFunctionCommand;
import scala.collection.Iterator;

/**
 * Creates or drops a temporary function of one of our names. Spark would find ours in the way, so
 * ours is dropped first, and comes back afterwards unless the user's has taken its key.
 */
public final class TemporaryFunctionCommand extends CommandNode {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final transient Consumer<SparkSession> action;

  /** Public for Spark, which copies a node through its constructor. */
  public TemporaryFunctionCommand(String name, Consumer<SparkSession> action) {
    super(name, action);
    this.name = name;
    this.action = action;
  }

  static LogicalPlan rewrite(LogicalPlan plan) {
    if (plan instanceof CreateSQLFunctionCommand create && create.isTemp()) {
      return around(plan, create.name().funcName(), create::run);
    } else if (plan instanceof CreateFunctionCommand create && create.isTemp()) {
      return around(plan, create.identifier().funcName(), create::run);
    } else if (plan instanceof DropFunctionCommand drop
        && drop.isTemp()
        && drop.identifier().database().isEmpty()) {
      // Spark's own command refuses any name that is built in.
      String name = drop.identifier().funcName();
      return around(
          plan,
          name,
          session -> session.sessionState().catalog().dropTempFunction(name, drop.ifExists()));
    }
    return plan;
  }

  private static LogicalPlan around(LogicalPlan plan, String name, Consumer<SparkSession> action) {
    return CatalogueFunction.answersTo(name, FunctionRegistry.builtin())
            || TableFunction.in(TableFunctionRegistry.builtin(), name).isPresent()
        ? new TemporaryFunctionCommand(name, action)
        : plan;
  }

  @Override
  public Iterator<Object> stringArgs() {
    return productIterator().take(1);
  }

  @Override
  protected void execute(SparkSession session) {
    FunctionRegistry registry = session.sessionState().functionRegistry();
    if (CatalogueFunction.isAt(Registries.builtIn(name), registry)) {
      registry.dropFunction(Registries.builtIn(name));
    }
    TableFunctionRegistry tables = session.sessionState().tableFunctionRegistry();
    if (TableFunction.in(tables, name).isPresent()) {
      tables.dropFunction(Registries.builtIn(name));
    }
    try {
      action.accept(session);
    } finally {
      CatalogueFunction.register(session, true);
      TableFunction.in(TableFunctionRegistry.builtin(), name)
          .ifPresent(ours -> ours.register(tables));
    }
  }
}
