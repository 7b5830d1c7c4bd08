package io.arraylane.interop;

import java.io.Serializable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** What a Scala case class gives a logical operator, on the terms of {@link PlanNode}. */
public abstract class LogicalNode extends LogicalPlan implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Fields fields;

  protected LogicalNode(Object... arguments) {
    fields = new Fields(arguments);
  }

  @Override
  public final Seq<LogicalPlan> children() {
    return fields.ofKind(LogicalPlan.class);
  }

  @Override
  public final LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> replacements) {
    return makeCopy(fields.replacing(LogicalPlan.class, replacements));
  }

  @Override
  public final scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return Scala.jsonField("arguments", argString(Integer.MAX_VALUE));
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
    return other instanceof LogicalNode node && canEqual(node) && fields.equals(node.fields);
  }

  @Override
  public final int hashCode() {
    return fields.hashCode();
  }
}
