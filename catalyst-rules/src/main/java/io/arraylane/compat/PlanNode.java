package io.arraylane.compat;

import java.util.Arrays;
import java.util.Objects;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * What a Scala case class gives a physical operator. Spark copies a node by reflection, so a
 * subclass has one public constructor and passes all its arguments here, in order. Expressions must
 * be among them, bare or in a {@code Seq}, for Spark to find their subqueries.
 */
public abstract class PlanNode extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final Object[] arguments;

  protected PlanNode(Object... arguments) {
    this.arguments = arguments;
  }

  @Override
  public final Seq<SparkPlan> children() {
    return Scala.seq(
        Arrays.stream(arguments)
            .filter(SparkPlan.class::isInstance)
            .map(SparkPlan.class::cast)
            .toList());
  }

  @Override
  public final SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> replacements) {
    Object[] copy = arguments.clone();
    int next = 0;
    for (int i = 0; i < copy.length; i++) {
      if (copy[i] instanceof SparkPlan) {
        copy[i] = replacements.apply(next++);
      }
    }
    return makeCopy(copy);
  }

  @Override
  public final int productArity() {
    return arguments.length;
  }

  @Override
  public final Object productElement(int index) {
    return arguments[index];
  }

  @Override
  public final boolean canEqual(Object other) {
    return other != null && other.getClass() == getClass();
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof PlanNode node
        && canEqual(node)
        && Arrays.equals(arguments, node.arguments);
  }

  @Override
  public final int hashCode() {
    return Objects.hash(getClass().getName(), Arrays.hashCode(arguments));
  }

  @Override
  public final scala.collection.immutable.List<Tuple2<String, org.json4s.JValue>> jsonFields() {
    return Scala.jsonField("arguments", argString(Integer.MAX_VALUE));
  }
}
