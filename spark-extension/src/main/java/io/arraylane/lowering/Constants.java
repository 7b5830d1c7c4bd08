package io.arraylane.lowering;

import io.arraylane.eval.ConstantValue;
import io.arraylane.function.value.ValueCopier;
import io.arraylane.lambda.LambdaBody;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** Values that are the same for every row: literals, and subqueries that have run. */
final class Constants {
  private Constants() {}

  /** Evaluated on first use, since a subquery has no value while it is planned. */
  static LambdaBody lower(Expression constant, ValueType type) {
    return new LambdaBody.Call(new ConstantValue(type, () -> evaluate(constant)));
  }

  private static ValueVector evaluate(Expression constant) {
    ValueCopier copier = new ValueCopier(constant.dataType());
    // Never released, so the value keeps this memory.
    copier.begin(1, new Scratch());
    RowInput.addOrFail(copier, () -> new GenericInternalRow(new Object[] {constant.eval(null)}));
    return copier.build();
  }
}
