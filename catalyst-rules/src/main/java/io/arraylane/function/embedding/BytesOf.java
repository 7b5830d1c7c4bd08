package io.arraylane.function.embedding;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.Call;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.list.AsBytes;
import io.arraylane.function.list.Packing;
import io.arraylane.function.list.Recode;
import io.arraylane.interop.Casts;
import io.arraylane.kernel.Kernels;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;

/** BINARY, or a list of signed or unsigned bytes, as a list of TINYINT with the same bits. */
record BytesOf() implements ArgumentForm {
  static Expression argument(Arguments arguments, int position) {
    DataType type = arguments.get(position).dataType();
    DataType element = type instanceof ArrayType list ? list.elementType() : type;
    if (type instanceof ArrayType && element instanceof ByteType) {
      return arguments.get(position);
    } else if (element instanceof NullType) {
      return Casts.of(arguments.get(position), new ArrayType(DataTypes.ByteType, true));
    }
    boolean fits =
        type instanceof ArrayType ? element instanceof IntegralType : type instanceof BinaryType;
    return Call.of(
        arguments.name(),
        new BytesOf(),
        List.of(arguments.require(position, fits, "BINARY or an array of bytes")));
  }

  @Override
  public DataType resultType(Call call) {
    return new ArrayType(DataTypes.ByteType, false);
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return new Recode(
        call.child(0).dataType() instanceof BinaryType
            ? new Packing.Unpack(Packing.INT8)
            : new AsBytes());
  }

  @Override
  public String fault(Object[] arguments) {
    return "an element is not a byte, from -128 to 255";
  }
}
