package io.arraylane.function.embedding;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.RowKernel;
import io.arraylane.function.SizeRule;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.list.Packing;
import io.arraylane.kernel.Kernels;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * {@code array_from_bytes(X'01020304', 'int8', 2)} is [[1, 2], [3, 4]]. Python sends a large
 * constant matrix this way.
 */
record MatrixFromBytes(Packing form, int width) implements ArraylaneFunction {
  @Override
  public DataType resultType(Call call) {
    return new ArrayType(Numbers.list(new Packing.Unpack(form).type(), width, true), true);
  }

  @Override
  public SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  /** It decodes one row of the matrix at a time, so that it needs no memory beside its result. */
  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    RowKernel decoder =
        Call.of(
                call.prettyName(),
                new ByteCoding(new Packing.Unpack(form)),
                List.of(new BoundReference(0, DataTypes.BinaryType, false)))
            .newRowKernel(kernels);
    int rowBytes = width * form.bytes;
    return arguments -> {
      byte[] bytes = (byte[]) arguments[0];
      if (bytes.length % rowBytes != 0) {
        throw call.failure(
            "%d bytes are not a whole number of rows, which take %d each"
                .formatted(bytes.length, rowBytes));
      }
      Object[] rows = new Object[bytes.length / rowBytes];
      Arrays.setAll(
          rows,
          row ->
              decoder.compute(
                  new Object[] {Arrays.copyOfRange(bytes, row * rowBytes, (row + 1) * rowBytes)}));
      return new Rows(rows);
    };
  }

  @Override
  public Optional<String> sql(Call call) {
    return Optional.of(spelled(call, ByteCoding.shown(call.child(0), call.child(0)::sql)));
  }

  @Override
  public Optional<String> inPlans(Call call) {
    return Optional.of(spelled(call, ByteCoding.shown(call.child(0), call.child(0)::toString)));
  }

  private String spelled(Call call, String bytes) {
    return "%s(%s, '%s', %d)".formatted(call.prettyName(), bytes, ByteCoding.nameOf(form), width);
  }

  /** Once the call is folded into a literal, plans print this in place of each row. */
  private static final class Rows extends GenericArrayData {
    private static final long serialVersionUID = 1L;

    Rows(Object[] rows) {
      super(rows);
    }

    @Override
    public String toString() {
      return "[%d rows]".formatted(numElements());
    }
  }
}
