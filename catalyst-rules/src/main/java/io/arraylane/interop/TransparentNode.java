package io.arraylane.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/** Its one child's value, as it is. A subclass changes only what plans say of it. */
public abstract class TransparentNode extends ExpressionNode {
  private static final long serialVersionUID = 1L;

  protected TransparentNode(Expression child, Object... options) {
    super(List.of(child), options);
  }

  @Override
  public final boolean nullable() {
    return child(0).nullable();
  }

  @Override
  public final boolean nullIntolerant() {
    return true;
  }

  @Override
  public final boolean foldable() {
    return child(0).foldable();
  }

  @Override
  public final Object eval(InternalRow row) {
    return child(0).eval(row);
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return child(0).genCode(context);
  }
}
