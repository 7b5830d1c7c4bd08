package io.arraylane.plan;

import io.arraylane.interop.Remark;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** A score of the pairs of one of Spark's joins, with the reason why that join is not ours. */
public final class NotSearched extends Remark {
  private static final long serialVersionUID = 1L;

  public NotSearched(Expression score, String reason) {
    super(score, "no nearest join", reason);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new NotSearched(replacements.get(0), reason);
  }
}
