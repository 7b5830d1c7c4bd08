package io.arraylane.function.embedding;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.KernelFunction;
import io.arraylane.function.argument.Arguments;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.list.Packing;
import io.arraylane.function.list.Recode;
import io.arraylane.function.list.SignBits;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;

/** {@code array_to_bytes(array(1, 2), 'int8')} is X'0102': from numbers to BINARY, and back. */
public record ByteCoding(Recode.Coding coding) implements KernelFunction {
  private static final int LONGEST_SHOWN = 64;
  private static final String FORMS =
      Arrays.stream(Packing.values())
          .map(ByteCoding::nameOf)
          .collect(Collectors.joining("', '", "'", "'"));

  public static final FunctionDefinition TO_BITS =
      new FunctionDefinition(
          "array_to_bits",
          1,
          1,
          "_FUNC_(x) - Returns BINARY with a bit for each element above 0. The first element is the highest bit of the first byte.",
          "SELECT hex(_FUNC_(array(0.5, -1, 2)))",
          "A0",
          arguments -> ofNumbers(arguments, new SignBits()));

  public static final FunctionDefinition TO_BYTES =
      new FunctionDefinition(
          "array_to_bytes",
          2,
          2,
          "_FUNC_(x, type) - Returns the elements as little-endian BINARY, in one of %s."
              .formatted(FORMS),
          "SELECT hex(_FUNC_(array(1, -2), 'float16'))",
          "003C00C0",
          arguments -> ofNumbers(arguments, new Packing.Pack(form(arguments))));

  public static final FunctionDefinition FROM_BYTES =
      new FunctionDefinition(
          "array_from_bytes",
          2,
          3,
          "_FUNC_(b, type[, width]) - Returns the numbers that little-endian BINARY holds, in one of %s. With a width, they are the rows of a matrix."
              .formatted(FORMS),
          "SELECT _FUNC_(X'003C00C0', 'float16')",
          "[1.0,-2.0]",
          arguments ->
              Call.of(
                  arguments.name(),
                  arguments.size() == 2
                      ? new ByteCoding(new Packing.Unpack(form(arguments)))
                      : new MatrixFromBytes(form(arguments), width(arguments)),
                  List.of(arguments.binary(0))));

  private static Expression ofNumbers(Arguments arguments, Recode.Coding coding) {
    return Call.of(
        arguments.name(), new ByteCoding(coding), List.of(Numbers.held(arguments.embedding(0), 1)));
  }

  private static Packing form(Arguments arguments) {
    return arguments
        .constant(1, StringType.class)
        .flatMap(
            name ->
                Arrays.stream(Packing.values())
                    .filter(form -> form.name().equalsIgnoreCase(name.toString()))
                    .findFirst())
        .orElseThrow(() -> arguments.refusal("the type must be one of the constants " + FORMS));
  }

  private static int width(Arguments arguments) {
    return arguments
        .constant(2, IntegralType.class)
        .map(value -> ((Number) value).longValue())
        .filter(width -> width >= 1 && width <= FixedArrayType.MAX_SIZE)
        .orElseThrow(
            () ->
                arguments.refusal(
                    "the width must be a constant from 1 to " + FixedArrayType.MAX_SIZE))
        .intValue();
  }

  /** Long constant bytes show as their count, and a hash that keeps two columns' names apart. */
  static String shown(Expression argument, Supplier<String> text) {
    return argument instanceof Literal literal
            && literal.value() instanceof byte[] bytes
            && bytes.length > LONGEST_SHOWN
        ? "%d bytes #%08x".formatted(bytes.length, Arrays.hashCode(bytes))
        : text.get();
  }

  static String nameOf(Packing form) {
    return form.name().toLowerCase(Locale.ROOT);
  }

  @Override
  public DataType resultType(Call call) {
    return coding instanceof Packing.Unpack
        ? Numbers.list(coding.type(), 0, false)
        : DataTypes.BinaryType;
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    return new Recode(coding);
  }

  @Override
  public String fault(Object[] arguments) {
    return coding instanceof Packing.Unpack unpack
        ? "%d bytes are not a whole number of %s, which takes %d"
            .formatted(((byte[]) arguments[0]).length, nameOf(unpack.form()), unpack.form().bytes)
        : "an element is beyond the range of " + nameOf(((Packing.Pack) coding).form());
  }

  @Override
  public Optional<String> sql(Call call) {
    return spelled(call, shown(call.child(0), call.child(0)::sql));
  }

  @Override
  public Optional<String> inPlans(Call call) {
    return spelled(call, shown(call.child(0), call.child(0)::toString));
  }

  private Optional<String> spelled(Call call, String argument) {
    return Optional.ofNullable(
            coding instanceof Packing.Unpack unpack
                ? unpack.form()
                : coding instanceof Packing.Pack pack ? pack.form() : null)
        .map(form -> "%s(%s, '%s')".formatted(call.prettyName(), argument, nameOf(form)));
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
