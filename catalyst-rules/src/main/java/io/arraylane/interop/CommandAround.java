package io.arraylane.interop;

import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Code that runs in the place of one of Spark's commands, and that plans show as that command. */
public final class CommandAround extends LogicalNode implements RunnableCommand {
  private static final long serialVersionUID = 1L;

  private final RunnableCommand command;
  private final transient Function<SparkSession, Seq<Row>> action;

  public CommandAround(RunnableCommand command, Function<SparkSession, Seq<Row>> action) {
    super(Option.apply(command), action);
    this.command = command;
    this.action = action;
  }

  @Override
  public Seq<Row> run(SparkSession session) {
    return action.apply(session);
  }

  @Override
  public LogicalPlan makeCopy(Object[] unchanged) {
    return new CommandAround(command, action);
  }

  @Override
  public Seq<Attribute> output() {
    return command.output();
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return command.metrics();
  }

  @Override
  public String nodeName() {
    return ((LogicalPlan) command).nodeName();
  }

  @Override
  public String argString(int maxFields) {
    return ((LogicalPlan) command).argString(maxFields);
  }

  @Override
  public void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<scala.Enumeration.Value> unused) {}
}
