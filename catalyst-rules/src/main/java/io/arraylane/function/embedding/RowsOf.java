package io.arraylane.function.embedding;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.Call;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.metric.FlattenRows;
import io.arraylane.interop.Casts;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Primitives;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A list of embeddings as one flat argument, which is all that sorts and joins know of. */
record RowsOf() implements ArgumentForm {
  static Expression argument(Arguments arguments, int position) {
    Expression matrix = Numbers.held(arguments.matrix(position), 2);
    boolean isFloating = Primitives.valueType(matrix.dataType()).orElseThrow().leaf().isFloating();
    DataType doubles = new ArrayType(new ArrayType(DataTypes.DoubleType, true), true);
    return Call.of(
        arguments.name(), new RowsOf(), List.of(isFloating ? matrix : Casts.of(matrix, doubles)));
  }

  @Override
  public DataType resultType(Call call) {
    return new ArrayType(Numbers.leaf(call.child(0).dataType()), false);
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return new FlattenRows(Primitives.valueType(call.dataType()).orElseThrow().leaf());
  }

  @Override
  public String fault(Object[] arguments) {
    return Numbers.raggedness((ArrayData) arguments[0]).orElseThrow();
  }
}
