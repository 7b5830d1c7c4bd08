package io.arraylane.function.cast;

import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.RowKernel;
import io.arraylane.interop.Casts;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import io.arraylane.type.text.ListText;
import io.arraylane.type.text.MalformedText;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.types.UTF8String;
import scala.Option;

/**
 * Expressions between arrays and their text. Our functions handle only the nesting, as {@link
 * ListText} does, and Spark's cast converts the leaves.
 */
public final class TextCasts {
  private TextCasts() {}

  /** The cast itself, unless it is from text to a list, which Spark lacks. */
  public static Expression readIfText(Cast cast) {
    if (!(cast.child().dataType() instanceof StringType && cast.dataType() instanceof ArrayType)) {
      return cast;
    }
    return Casts.like(cast, split(cast.child(), cast.dataType(), cast.evalMode()), cast.dataType());
  }

  /** Reads stored text. A malformed row is an error, and a size is only claimed. */
  public static Expression read(Expression text, DataType type) {
    DataType plain = Sizes.erase(type).asNullable();
    return Relabel.to(
        type, Casts.inMode(split(text, plain, EvalMode.ANSI()), plain, EvalMode.ANSI()));
  }

  /** For a type that {@link ListText#canWrite} accepts. */
  public static Expression write(Expression value) {
    DataType type = value.dataType();
    Cast leavesAsText =
        new Cast(value, ListText.withTextLeaves(type), Option.apply("UTC"), EvalMode.ANSI());
    return Call.of("write_list", new Write(type), List.of(leavesAsText));
  }

  private static Call split(Expression text, DataType target, scala.Enumeration.Value mode) {
    return Call.of("read_list", new Read(target, mode), List.of(text));
  }

  private record Read(DataType target, scala.Enumeration.Value mode) implements ArraylaneFunction {
    @Override
    public DataType resultType(Call call) {
      return ListText.withTextLeaves(target);
    }

    @Override
    public boolean makesNulls() {
      return true;
    }

    @Override
    public Optional<String> sql(Call call) {
      return Optional.of(call.child(0).sql());
    }

    @Override
    public RowKernel rowKernel(Call call, Kernels kernels) {
      return arguments -> {
        try {
          return ListText.split(arguments[0].toString(), target);
        } catch (MalformedText e) {
          // A NULL in every row would hide that the elements were lost as they were saved.
          if (mode.equals(EvalMode.ANSI()) || (e.isCutShort() && mode.equals(EvalMode.LEGACY()))) {
            throw ListText.error(target, e);
          }
          return null;
        }
      };
    }
  }

  private record Write(DataType source) implements ArraylaneFunction {
    @Override
    public DataType resultType(Call call) {
      return DataTypes.StringType;
    }

    @Override
    public RowKernel rowKernel(Call call, Kernels kernels) {
      return arguments -> UTF8String.fromString(ListText.join(arguments[0], source));
    }
  }
}
