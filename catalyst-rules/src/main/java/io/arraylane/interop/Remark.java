package io.arraylane.interop;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/** A comment that EXPLAIN prints after an expression. It changes nothing else. */
public abstract class Remark extends TransparentNode {
  private static final long serialVersionUID = 1L;

  private final String subject;
  protected final String reason;

  protected Remark(Expression child, String subject, String reason) {
    super(child, reason);
    this.subject = subject;
    this.reason = reason;
  }

  @Override
  public final DataType dataType() {
    return child(0).dataType();
  }

  @Override
  public final Expression canonicalized() {
    return child(0).canonicalized();
  }

  @Override
  public final String toString() {
    return "%s /* %s: %s */".formatted(child(0), subject, reason);
  }

  @Override
  public final String sql() {
    return child(0).sql();
  }
}
