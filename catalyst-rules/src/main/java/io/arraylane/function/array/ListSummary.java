package io.arraylane.function.array;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.KernelFunction;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.list.ExtremeIndex;
import io.arraylane.function.list.ListTotal;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** {@code list_sum(array(1, 2))} is 3.0: one number for a list, whose NULL elements are skipped. */
public enum ListSummary implements KernelFunction {
  SUM("the sum of the elements", "12.0"),
  AVG("the mean of the elements", "4.0"),
  ARGMIN("the index, from 0, of the first least element", "2"),
  ARGMAX("the index, from 0, of the first greatest element", "1");

  private final String returns;
  private final String result;

  ListSummary(String returns, String result) {
    this.returns = returns;
    this.result = result;
  }

  public FunctionDefinition definition() {
    return new FunctionDefinition(
        "list_" + name().toLowerCase(Locale.ROOT),
        1,
        1,
        "_FUNC_(x) - Returns %s, skipping NULLs. Returns NULL if there is none.".formatted(returns),
        "SELECT _FUNC_(array(4, 7, 1, NULL))",
        result,
        arguments ->
            Call.of(arguments.name(), this, List.of(Numbers.held(arguments.embedding(0), 1))));
  }

  private boolean givesIndex() {
    return this == ARGMIN || this == ARGMAX;
  }

  @Override
  public DataType resultType(Call call) {
    return givesIndex() ? DataTypes.IntegerType : Primitives.sparkType(precision(call));
  }

  private static Primitive precision(Call call) {
    return Numbers.precision(call.child(0), call.child(0));
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return givesIndex()
        ? new ExtremeIndex(this == ARGMAX)
        : new ListTotal(this == AVG, precision(call));
  }

  @Override
  public boolean makesNulls() {
    return true;
  }

  @Override
  public boolean isWorthABatch() {
    return true;
  }
}
