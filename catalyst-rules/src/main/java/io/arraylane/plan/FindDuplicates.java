package io.arraylane.plan;

import io.arraylane.interop.LogicalNode;
import io.arraylane.interop.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/** The rows that a {@link DuplicateRule} asks for, each followed by some columns of its partner. */
public final class FindDuplicates extends LogicalNode implements MultiInstanceRelation {
  private static final long serialVersionUID = 1L;

  public final DuplicateRule rule;
  public final DuplicateInput input;

  /** The child's columns that the result has. */
  public final Seq<Attribute> columns;

  /** The child's columns that are taken from a row's partner. */
  public final Seq<Attribute> taken;

  /** A new column for each of {@link #taken}. */
  public final Seq<Attribute> ofPartner;

  public final LogicalPlan child;

  public FindDuplicates(
      DuplicateRule rule,
      DuplicateInput input,
      Seq<Attribute> columns,
      Seq<Attribute> taken,
      Seq<Attribute> ofPartner,
      LogicalPlan child) {
    super(rule, input, columns, taken, ofPartner, child);
    this.rule = rule;
    this.input = input;
    this.columns = columns;
    this.taken = taken;
    this.ofPartner = ofPartner;
    this.child = child;
  }

  @Override
  public Seq<Attribute> output() {
    List<Attribute> output = Scala.list(columns);
    output.addAll(Scala.list(ofPartner));
    return Scala.seq(output);
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(Scala.list(ofPartner)));
  }

  /** For a plan that uses this node twice. Spark renews the child's columns itself. */
  @Override
  public LogicalPlan newInstance() {
    List<Attribute> renewed = Scala.list(ofPartner).stream().map(Attribute::newInstance).toList();
    return new FindDuplicates(rule, input, columns, taken, Scala.seq(renewed), child);
  }

  @Override
  public Option<Object> maxRows() {
    return child.maxRows();
  }
}
