package io.arraylane.exec;

import io.arraylane.batch.SelectedColumn;
import io.arraylane.eval.Workspace;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lowering.BatchEvaluator;
import io.arraylane.lowering.BatchProgram;
import io.arraylane.search.Cutoffs;
import io.arraylane.search.Ranking;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Selection;
import io.arraylane.vector.Validity;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Drops the rows that can no longer be among a task's first k, judging by the first sort key.
 * Spark's own operator above it copies and ranks the few that are left.
 */
public final class ArraylaneTopKExec extends BatchOperator {
  private static final long serialVersionUID = 1L;

  private final Attribute key;
  private final Ranking ranking;

  /** Every value of the key's type must be exact as a DOUBLE. */
  public ArraylaneTopKExec(Attribute key, Ranking ranking, SparkPlan child) {
    super(child, key, ranking);
    this.key = key;
    this.ranking = ranking;
  }

  @Override
  SparkPlan rowEquivalent() {
    return child;
  }

  @Override
  StepFactory steps(Kernels kernels) {
    BatchProgram keys = new BatchProgram(Trees.bind(key, child.output()), kernels);
    Ranking order = ranking;
    return workspace -> new Step(keys, order, workspace);
  }

  private static final class Step implements BatchStep {
    private final BatchEvaluator key;
    private final Ranking ranking;
    private final Cutoffs cutoff;
    private final Scratch scratch;

    Step(BatchProgram keys, Ranking ranking, Workspace workspace) {
      key = keys.start(workspace);
      scratch = workspace.scratch();
      this.ranking = ranking;
      cutoff = new Cutoffs(ranking, 1);
    }

    @Override
    public ColumnarBatch apply(ColumnarBatch input, Selection rows) {
      FlatVector scores = (FlatVector) Gather.expand(key.evaluate(input, rows), scratch);
      int[] positions = scratch.ints(rows.count());
      int kept = 0;
      for (int i = 0; i < rows.count(); i++) {
        byte state = scores.state(i);
        // A failed row goes on, to raise its error when Spark reads it.
        if (state == Validity.FAILED
            || cutoff.admit(
                0, ranking.position(state == Validity.NULL ? null : scores.doubleAt(i)), 0)) {
          positions[kept++] = rows.position(i);
        }
      }
      return SelectedColumn.of(input, Selection.of(positions, kept));
    }
  }
}
