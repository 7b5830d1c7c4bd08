package io.arraylane.function;

import io.arraylane.eval.BatchFunction;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ValueType;

/** A function that is one {@link BatchFunction} of its arguments. A row runs as a batch of one. */
public interface KernelFunction extends ArraylaneFunction {
  /** Each argument has a type that the core holds. */
  BatchFunction kernel(Call call, Kernels kernels);

  /** Why the kernel failed a row with these arguments. */
  default String fault(Object[] arguments) {
    throw new IllegalStateException(this + " cannot fail");
  }

  @Override
  default RowKernel rowKernel(Call call, Kernels kernels) {
    return new BatchOfOne(call, kernel(call, kernels), this::fault);
  }

  @Override
  default Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return Verdict.taken(BatchForm.kernel(() -> kernel(call, kernels), call.childList()));
  }
}
