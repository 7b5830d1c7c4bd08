package io.arraylane.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/** A function that the optimizer's first step replaces by Spark's own expressions. */
public abstract class ReplaceableNode extends ExpressionNode implements RuntimeReplaceable {
  private static final long serialVersionUID = 1L;

  protected ReplaceableNode(List<? extends Expression> children, Object... options) {
    super(children, options);
  }

  @Override
  public final Seq<scala.Enumeration.Value> nodePatterns() {
    return Scala.seqOf(TreePattern.RUNTIME_REPLACEABLE());
  }

  /** Scala's setter of the trait's field, which {@link #nodePatterns} makes needless. */
  @Override
  public final void
      org$apache$spark$sql$catalyst$expressions$RuntimeReplaceable$_setter_$nodePatterns_$eq(
          Seq<scala.Enumeration.Value> patterns) {}

  @Override
  public DataType dataType() {
    return replacement().dataType();
  }

  @Override
  public boolean nullable() {
    return replacement().nullable();
  }

  @Override
  public boolean foldable() {
    return childList().stream().allMatch(Expression::foldable);
  }

  @Override
  public final Object eval(InternalRow row) {
    return replacement().eval(row);
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return replacement().genCode(context);
  }
}
