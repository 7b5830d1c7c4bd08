package io.arraylane.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/** An expression that one of our rules or operators takes apart or replaces. It is never run. */
public abstract class PlaceholderNode extends ExpressionNode {
  private static final long serialVersionUID = 1L;

  protected PlaceholderNode(List<? extends Expression> children, Object... options) {
    super(children, options);
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Object eval(InternalRow row) {
    throw new IllegalStateException(nodeName() + " has no value by itself: " + this);
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String self = context.addReferenceObj("node", this, Expression.class.getName());
    String value = context.freshName("value");
    return Code.unboxing(
        result, "Object %s = %s.eval(null);".formatted(value, self), value, dataType());
  }
}
