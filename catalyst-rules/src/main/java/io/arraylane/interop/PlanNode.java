package io.arraylane.interop;

import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.execution.SparkPlan;
import org.json4s.JValue;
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

  private final Fields fields;

  protected PlanNode(Object... arguments) {
    fields = new Fields(arguments);
  }

  @Override
  public final Seq<SparkPlan> children() {
    return fields.ofKind(SparkPlan.class);
  }

  @Override
  public final SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> replacements) {
    return makeCopy(fields.replacing(SparkPlan.class, replacements));
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet().filter(column -> !inputSet().contains(column));
  }

  @Override
  public final int productArity() {
    return fields.values().size();
  }

  @Override
  public final Object productElement(int index) {
    return fields.values().get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return other != null && other.getClass() == getClass();
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof PlanNode node && canEqual(node) && fields.equals(node.fields);
  }

  @Override
  public final int hashCode() {
    return fields.hashCode();
  }

  @Override
  public final scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return Scala.jsonField("arguments", argString(Integer.MAX_VALUE));
  }
}
