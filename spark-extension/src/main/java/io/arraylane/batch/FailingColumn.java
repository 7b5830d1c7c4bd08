package io.arraylane.batch;

import io.arraylane.eval.RowStates;
import io.arraylane.function.value.CoreBacked;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.util.function.IntFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;

/** A result whose failed rows raise their error only when read, as in Spark's generated code. */
public final class FailingColumn extends ForwardingColumn implements CoreBacked {
  private final ValueVector vector;
  private final IntFunction<RuntimeException> errorAt;

  private FailingColumn(CoreColumn source, IntFunction<RuntimeException> errorAt) {
    super(source);
    this.vector = source.vector();
    this.errorAt = errorAt;
  }

  public static ColumnVector of(
      DataType type, ValueVector result, IntFunction<RuntimeException> errorAt) {
    CoreColumn column = new CoreColumn(type, result);
    return RowStates.hasFailure(result) ? new FailingColumn(column, errorAt) : column;
  }

  @Override
  public ValueVector vector() {
    return vector;
  }

  @Override
  int at(int row) {
    if (vector.state(row) == Validity.FAILED) {
      throw errorAt.apply(row);
    }
    return row;
  }

  @Override
  int rows() {
    return vector.rows();
  }
}
