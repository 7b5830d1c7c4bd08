package io.arraylane.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/**
 * NULL if any argument is, and otherwise {@link #compute}, in generated code as when interpreted.
 */
public abstract class StrictExpression extends ExpressionNode {
  private static final long serialVersionUID = 1L;

  /** Takes one or two arguments. */
  protected StrictExpression(List<Expression> arguments, Object... options) {
    super(arguments, options);
  }

  /** The result, which may be null. {@code second} is null for an expression of one argument. */
  public abstract Object compute(Object first, Object second);

  @Override
  public boolean nullable() {
    return childList().stream().anyMatch(Expression::nullable);
  }

  @Override
  public final boolean nullIntolerant() {
    return true;
  }

  @Override
  public final boolean foldable() {
    return childList().stream().allMatch(Expression::foldable);
  }

  @Override
  public final Object eval(InternalRow row) {
    Object first = child(0).eval(row);
    if (first == null || children().size() == 1) {
      return first == null ? null : compute(first, null);
    }
    Object second = child(1).eval(row);
    return second == null ? null : compute(first, second);
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode first = child(0).genCode(context);
    ExprCode second = children().size() == 1 ? null : child(1).genCode(context);
    String computed = context.freshName("computed");
    String statements =
        """
        Object %1$s = null;
        %2$s
        if (!%3$s) {
          %4$s
          if (!%5$s) {
            %1$s = %6$s.compute(%7$s, %8$s);
          }
        }
        """
            .formatted(
                computed,
                first.code(),
                first.isNull(),
                second == null ? "" : second.code(),
                second == null ? "false" : second.isNull(),
                context.addReferenceObj("strict", this, StrictExpression.class.getName()),
                first.value(),
                second == null ? "null" : second.value());
    return Code.unboxing(result, statements, computed, dataType());
  }
}
