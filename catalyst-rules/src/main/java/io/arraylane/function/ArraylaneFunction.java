package io.arraylane.function;

import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ValueType;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.sql.types.DataType;

/**
 * What a {@link Call} computes. Rules ask the function what they need to know, and never test its
 * class.
 *
 * <p>A function is an immutable value, usually a record of whatever binding has fixed, such as a
 * size. Spark takes two calls for the same one if their functions and arguments are equal.
 */
public interface ArraylaneFunction extends Serializable {
  /** The type of the result. The call's arguments are resolved. */
  DataType resultType(Call call);

  /**
   * A new kernel for single rows. It also explains failures: a batch only marks a row as failed,
   * and that row is then given to this kernel, which must throw the error.
   */
  RowKernel rowKernel(Call call, Kernels kernels);

  /** How to compute a batch of results of {@code type}. It fails just where the row kernel does. */
  default Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    return BatchForm.notVectorised(call);
  }

  /**
   * Whether the call costs so much that the planner should arrange batches for it, and should avoid
   * computing it twice. A cheaper call runs in batches only beside such a one.
   */
  default boolean isWorthABatch() {
    return false;
  }

  /** Whether the batch form takes in calls among the arguments, and so gains even for one row. */
  default boolean absorbsArguments(Call call) {
    return false;
  }

  /** Which sizes of the arguments may stand in {@link #resultType}. */
  default SizeRule sizeRule() {
    return SizeRule.KEEPS_NONE;
  }

  /**
   * This function, for the sizes that the arguments have now. The analyzer asks until it has found
   * every size. From then on a function must rely on the sizes that it holds, because the optimizer
   * may replace an argument by one whose type claims a size that is not certain.
   */
  default ArraylaneFunction rebind(Call call) {
    return this;
  }

  /** Whether the result can be NULL although no argument is. */
  default boolean makesNulls() {
    return false;
  }

  /** What the result depends on. */
  default Input input() {
    return Input.VALUES;
  }

  /** Present for a distance or a similarity of the call's two arguments. */
  default Optional<Scoring> scoring(Call call) {
    return Optional.empty();
  }

  /** The call as SQL, which also names its column. Empty for the usual {@code name(arguments)}. */
  default Optional<String> sql(Call call) {
    return Optional.empty();
  }

  /** The call as a plan shows it. Empty for the usual {@code name(arguments)}. */
  default Optional<String> inPlans(Call call) {
    return Optional.empty();
  }

  /** What a function reads. */
  enum Input {
    /** The values of the arguments. If one is NULL, so is the result. */
    VALUES,
    /** Only the types of the arguments, which are never evaluated. The result is a constant. */
    TYPES,
    /** The state of the JVM that evaluates the call, so the driver must not compute it early. */
    PROCESS
  }
}
