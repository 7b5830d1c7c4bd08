package io.arraylane.exec;

import io.arraylane.batch.BorrowedBatch;
import io.arraylane.batch.FailingColumn;
import io.arraylane.batch.SelectedColumn;
import io.arraylane.eval.Workspace;
import io.arraylane.function.Lambdas;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lowering.BatchEvaluator;
import io.arraylane.lowering.BatchProgram;
import io.arraylane.vector.Selection;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/** A projection whose outputs are columns of its input, or computed a batch at a time. */
public final class ArraylaneProjectExec extends BatchOperator {
  private static final long serialVersionUID = 1L;

  private final Seq<NamedExpression> projectList;

  public ArraylaneProjectExec(Seq<NamedExpression> projectList, SparkPlan child) {
    super(child, projectList);
    this.projectList = projectList;
  }

  /** Whether the expression that computes the column holds a node that passes the test. */
  public boolean computes(Attribute column, Predicate<Expression> node) {
    return Trees.expressions(projectList).stream()
        .anyMatch(
            each ->
                Trees.attribute(each).exprId().equals(column.exprId()) && Trees.any(each, node));
  }

  @Override
  SparkPlan rowEquivalent() {
    return new ProjectExec(projectList, child);
  }

  @Override
  StepFactory steps(Kernels kernels) {
    List<Expression> outputs =
        Trees.expressions(projectList).stream()
            .map(each -> Trees.bind(Trees.unaliased(each), child.output()))
            .toList();
    List<Expression> kinds = outputs.stream().map(Lambdas::anonymous).toList();
    int[] firstEqual = kinds.stream().mapToInt(kinds::indexOf).toArray();
    BatchProgram[] programs = new BatchProgram[outputs.size()];
    Arrays.setAll(
        programs,
        i ->
            outputs.get(i) instanceof BoundReference || firstEqual[i] < i
                ? null
                : new BatchProgram(outputs.get(i), kernels));
    return workspace -> new Step(outputs, firstEqual, programs, workspace);
  }

  private static final class Step implements BatchStep {
    private final List<Expression> outputs;
    // For each output, the first one that computes the same value. Often that is itself.
    private final int[] firstEqual;
    // Null for a column that passes through, and for an output that repeats an earlier one.
    private final BatchEvaluator[] evaluators;

    Step(List<Expression> outputs, int[] firstEqual, BatchProgram[] programs, Workspace workspace) {
      this.outputs = outputs;
      this.firstEqual = firstEqual;
      evaluators = new BatchEvaluator[programs.length];
      Arrays.setAll(evaluators, i -> programs[i] == null ? null : programs[i].start(workspace));
    }

    @Override
    public ColumnarBatch apply(ColumnarBatch input, Selection rows) {
      ColumnVector[] columns = new ColumnVector[evaluators.length];
      for (int i = 0; i < columns.length; i++) {
        BatchEvaluator evaluator = evaluators[i];
        if (outputs.get(i) instanceof BoundReference column) {
          columns[i] = SelectedColumn.of(input.column(column.ordinal()), rows);
        } else if (evaluator == null) {
          columns[i] = columns[firstEqual[i]];
        } else {
          columns[i] =
              FailingColumn.of(
                  outputs.get(i).dataType(),
                  evaluator.evaluate(input, rows),
                  row -> evaluator.raise(input, rows.position(row)));
        }
      }
      return new BorrowedBatch(columns, rows.count());
    }

    @Override
    public ColumnarBatch empty(ColumnarBatch input) {
      ColumnVector[] columns = new ColumnVector[outputs.size()];
      Arrays.setAll(
          columns,
          i ->
              outputs.get(i) instanceof BoundReference column
                  ? input.column(column.ordinal())
                  : new OnHeapColumnVector(0, outputs.get(i).dataType()));
      return new BorrowedBatch(columns, 0);
    }
  }
}
