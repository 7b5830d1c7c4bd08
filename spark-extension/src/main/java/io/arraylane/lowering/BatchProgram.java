package io.arraylane.lowering;

import io.arraylane.eval.Workspace;
import io.arraylane.kernel.Kernels;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** One bound expression, lowered for batches once on the driver, and sent to every task. */
public final class BatchProgram implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Expression expression;
  private final Lowering lowered;

  /** For an expression that {@link Lowering#forBatches} accepts. */
  public BatchProgram(Expression bound, Kernels kernels) {
    expression = bound;
    lowered = Lowering.forBatches(bound, kernels).orElseThrow(IllegalArgumentException::new);
  }

  /** The expressions of one operator share a workspace, and so one memory budget. */
  public BatchEvaluator start(Workspace workspace) {
    return new BatchEvaluator(expression, lowered, workspace);
  }
}
