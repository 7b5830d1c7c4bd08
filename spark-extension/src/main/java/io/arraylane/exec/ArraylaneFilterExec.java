package io.arraylane.exec;

import io.arraylane.batch.SelectedColumn;
import io.arraylane.eval.Workspace;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.lowering.BatchEvaluator;
import io.arraylane.lowering.BatchProgram;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Selection;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** A filter that narrows a selection, one conjunct at a time. It copies no column. */
public final class ArraylaneFilterExec extends BatchOperator {
  private static final long serialVersionUID = 1L;

  private final Expression condition;

  public ArraylaneFilterExec(Expression condition, SparkPlan child) {
    super(child, condition);
    this.condition = condition;
  }

  @Override
  SparkPlan rowEquivalent() {
    return new FilterExec(condition, child);
  }

  @Override
  StepFactory steps(Kernels kernels) {
    List<BatchProgram> tests =
        inSparksOrder().stream()
            .map(each -> new BatchProgram(Trees.bind(each, child.output()), kernels))
            .toList();
    return workspace -> new Step(tests, workspace);
  }

  /**
   * The conjuncts in the order of Spark's generated code, since the order decides which rows reach
   * an error. Spark runs each IS NOT NULL just before the first conjunct that reads its column.
   */
  private List<Expression> inSparksOrder() {
    FilterExec filter = (FilterExec) rowEquivalent();
    Map<Boolean, List<Expression>> isNullTest =
        Trees.conjuncts(condition).stream()
            .collect(
                Collectors.partitioningBy(
                    each ->
                        each instanceof IsNotNull test && filter.isNullIntolerant(test.child())));
    Set<Expression> ordered = new LinkedHashSet<>();
    for (Expression test : isNullTest.get(false)) {
      for (Attribute column : Scala.list(test.references())) {
        if (isNullTest.get(true).stream().anyMatch(each -> each.references().contains(column))) {
          ordered.add(new IsNotNull(column));
        }
      }
      ordered.add(test);
    }
    ordered.addAll(isNullTest.get(true));
    return List.copyOf(ordered);
  }

  private static final class Step implements BatchStep {
    private final List<BatchEvaluator> tests;
    private final Scratch scratch;
    private Runnable deferredError;

    Step(List<BatchProgram> programs, Workspace workspace) {
      tests = programs.stream().map(each -> each.start(workspace)).toList();
      scratch = workspace.scratch();
    }

    @Override
    public ColumnarBatch apply(ColumnarBatch input, Selection rows) {
      int[] positions = scratch.ints(rows.count());
      int mark = scratch.mark();
      Selection live = rows;
      Runnable error = null;
      for (int t = 0; t < tests.size() && live.count() > 0; t++) {
        BatchEvaluator test = tests.get(t);
        ValueVector verdicts = test.evaluate(input, live);
        int step = verdicts instanceof ConstantVector ? 0 : 1;
        FlatVector flat =
            (FlatVector) (verdicts instanceof ConstantVector same ? same.value() : verdicts);
        byte[] holds = (byte[]) flat.values();
        int kept = 0;
        for (int i = 0; i < live.count(); i++) {
          int row = live.position(i);
          byte state = flat.state(i * step);
          if (state == Validity.FAILED) {
            // The rows before it still go out: a LIMIT may need no more.
            error = () -> test.raise(input, row);
            break;
          }
          // Written whether it is kept or not, to avoid a branch on the data.
          positions[kept] = row;
          kept += state == Validity.VALID ? holds[flat.offset() + i * step] & 1 : 0;
        }
        live = kept == live.count() ? live : Selection.of(positions, kept);
        scratch.release(mark);
      }
      deferredError = error;
      return SelectedColumn.of(input, live);
    }

    @Override
    public boolean hasDeferredError() {
      return deferredError != null;
    }

    @Override
    public void raiseDeferredError() {
      deferredError.run();
    }
  }
}
