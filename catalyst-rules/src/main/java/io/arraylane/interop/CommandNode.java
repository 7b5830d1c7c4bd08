package io.arraylane.interop;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.command.RunnableCommand;
import scala.collection.immutable.Seq;

/** Scala's {@code RunnableCommand} trait. A command returns no rows unless it overrides that. */
public abstract class CommandNode extends LogicalNode implements RunnableCommand {
  private static final long serialVersionUID = 1L;

  protected CommandNode(Object... arguments) {
    super(arguments);
  }

  protected abstract void execute(SparkSession session);

  @Override
  public final Seq<Row> run(SparkSession session) {
    execute(session);
    return Scala.seq(rows(session));
  }

  /** With the columns of {@link #output}, after the command has been executed. */
  protected List<Row> rows(SparkSession session) {
    return List.of();
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seqOf();
  }

  @Override
  public final Statistics stats() {
    return Statistics.DUMMY();
  }

  @Override
  public final Seq<scala.Enumeration.Value> nodePatterns() {
    return Scala.seqOf(TreePattern.COMMAND());
  }

  /** Scala's setter of the trait's field, which {@link #nodePatterns} makes needless. */
  @Override
  public final void org$apache$spark$sql$catalyst$plans$logical$Command$_setter_$nodePatterns_$eq(
      Seq<scala.Enumeration.Value> patterns) {}
}
