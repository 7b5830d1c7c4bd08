package io.arraylane.lowering;

import io.arraylane.interop.TransparentNode;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/** Makes EXPLAIN say why a call of ours does not run in batches. */
public final class ByRow extends TransparentNode {
  private static final long serialVersionUID = 1L;

  private final String reason;

  ByRow(Expression call, String reason) {
    super(call, reason);
    this.reason = reason;
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new ByRow(replacements.get(0), reason);
  }

  @Override
  public DataType dataType() {
    return child(0).dataType();
  }

  @Override
  public Expression canonicalized() {
    return child(0).canonicalized();
  }

  @Override
  public String toString() {
    return "%s /* by row: %s */".formatted(child(0), reason);
  }

  @Override
  public String sql() {
    return child(0).sql();
  }
}
