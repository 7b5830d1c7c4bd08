package io.arraylane.function;

import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * A call that takes its size from its arguments during analysis, and then keeps it. The optimizer
 * may put an argument in its place whose type claims a size that is not certain.
 */
public interface SizeBound {
  /** The same call, for the sizes that its arguments claim now. */
  Expression rebind();
}
