package io.arraylane.plan;

import io.arraylane.interop.Remark;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * A score over one of Spark's joins. EXPLAIN prints it with the reason why our join was not used.
 */
public final class DeclinedScore extends Remark {
  private static final long serialVersionUID = 1L;

  public DeclinedScore(Expression score, String reason) {
    super(score, "no nearest join", reason);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new DeclinedScore(replacements.get(0), reason);
  }
}
