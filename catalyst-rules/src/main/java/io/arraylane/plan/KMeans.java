package io.arraylane.plan;

import io.arraylane.interop.LogicalNode;
import io.arraylane.interop.Scala;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;
import scala.collection.immutable.Seq;

/** The centroids of a column of embeddings: a row for each cluster. */
public final class KMeans extends LogicalNode implements MultiInstanceRelation {
  private static final long serialVersionUID = 1L;

  /** What the user asked for. The spherical form is for the cosine. */
  public record Options(int k, boolean isSpherical, int iterations, long seed)
      implements Serializable {}

  public final Options options;
  public final Attribute column;
  public final LogicalPlan child;

  private final Seq<Attribute> output;

  /** The output is the cluster's number, its centroid and its size. */
  public KMeans(Options options, Attribute column, Seq<Attribute> output, LogicalPlan child) {
    super(options, column, output, child);
    this.options = options;
    this.column = column;
    this.output = output;
    this.child = child;
  }

  @Override
  public Seq<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  /** Spark calls this where a query uses the same clusters twice, to tell their columns apart. */
  @Override
  public LogicalPlan newInstance() {
    return new KMeans(
        options,
        column,
        Scala.seq(Scala.list(output).stream().map(Attribute::newInstance).toList()),
        child);
  }

  @Override
  public Option<Object> maxRows() {
    return Option.apply((long) options.k());
  }
}
