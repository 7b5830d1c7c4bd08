package io.arraylane.function;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.Workspace;
import io.arraylane.function.value.ValueCopier;
import io.arraylane.interop.Partitions;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.execution.ScalarSubquery;

/** Runs a batch function for one row, so that rows and batches give the same bits. */
final class BatchOfOne implements RowKernel {
  private final Call call;
  private final BatchFunction function;
  private final Function<Object[], String> fault;
  private final ValueCopier[] copiers;
  private final boolean[] isConstant;
  // A constant stays from row to row, so that the function need prepare it only once.
  private final ValueVector[] vectors;
  private Workspace workspace;

  BatchOfOne(Call call, BatchFunction function, Function<Object[], String> fault) {
    this.call = call;
    this.function = function;
    this.fault = fault;
    copiers =
        call.childList().stream()
            .map(each -> new ValueCopier(each.dataType()))
            .toArray(ValueCopier[]::new);
    vectors = new ValueVector[copiers.length];
    isConstant = new boolean[copiers.length];
    for (int i = 0; i < copiers.length; i++) {
      isConstant[i] = call.child(i).foldable() || call.child(i) instanceof ScalarSubquery;
    }
  }

  @Override
  public Object compute(Object[] arguments) {
    Scratch scratch = Scratch.ofThread();
    if (workspace == null || !workspace.scratch().equals(scratch)) {
      workspace = new Workspace(scratch, Partitions::checkCancelled);
    }
    InternalRow row = new GenericInternalRow(arguments);
    int mark = scratch.mark();
    try {
      for (int i = 0; i < vectors.length; i++) {
        if (!isConstant[i]) {
          vectors[i] = copiers[i].only(row, i, scratch);
        } else if (vectors[i] == null) {
          copiers[i].begin(1, new Scratch());
          copiers[i].add(row, i);
          vectors[i] = new ConstantVector(copiers[i].build(), 1);
        }
      }
      ValueVector result = function.apply(1, vectors, workspace);
      if (result.state(0) == Validity.FAILED) {
        throw call.failure(fault.apply(arguments));
      }
      return ValueCopier.toSpark(result, 0, call.dataType());
    } finally {
      scratch.release(mark);
    }
  }
}
