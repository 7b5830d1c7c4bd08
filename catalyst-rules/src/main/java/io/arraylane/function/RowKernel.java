package io.arraylane.function;

/**
 * Computes a function for one row, in generated and interpreted code alike. A kernel serves one
 * thread, so it may keep scratch memory, but a result must not share that memory.
 */
@FunctionalInterface
public interface RowKernel {
  /** Takes and returns Spark's internal values, such as {@code ArrayData}. Null stands for NULL. */
  Object compute(Object[] arguments);
}
