package io.arraylane.lowering;

import io.arraylane.interop.Remark;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Makes EXPLAIN say why a call of ours does not run in batches. */
public final class ByRow extends Remark {
  private static final long serialVersionUID = 1L;

  ByRow(Expression call, String reason) {
    super(call, "by row", reason);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new ByRow(replacements.get(0), reason);
  }
}
