package io.arraylane.function;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.function.catalogue.FunctionCatalogue;
import io.arraylane.interop.Scala;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Sizes;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the carrier does for any function. None of this needs a session. */
class CallTest {
  private static final DataType MATRIX =
      FixedArrayType.of(FixedArrayType.of(DataTypes.IntegerType, 2), 3);
  private static final Expression QUERY =
      new Literal(
          ArrayData.toArrayData(new float[] {3, 4}), new ArrayType(DataTypes.FloatType, false));

  /** Returns its first argument, under that argument's type. */
  private record First(SizeRule sizeRule) implements ArraylaneFunction {
    @Override
    public DataType resultType(Call call) {
      return call.child(0).dataType();
    }

    @Override
    public RowKernel rowKernel(Call call, Kernels kernels) {
      return arguments -> arguments[0];
    }
  }

  @Test
  void aPlanShowsALongConstantWithoutPrintingIt() {
    Object[] numbers = IntStream.range(0, 200).mapToObj(i -> (float) i).toArray();
    String before = textWith(numbers);
    assertThat(before).matches("first\\(\\[0.0,1.0,2.0, ... 196 more #\\p{XDigit}{8},199.0]\\)");
    numbers[100] =
        new Object() {
          @Override
          public String toString() {
            throw new AssertionError("printed");
          }
        };
    assertThat(textWith(numbers)).hasSameSizeAs(before).isNotEqualTo(before);
  }

  private static String textWith(Object[] numbers) {
    Expression constant = new Literal(new GenericArrayData(numbers), QUERY.dataType());
    return Call.of("first", new First(SizeRule.KEEPS_ALL), List.of(constant)).toString();
  }

  @ParameterizedTest
  @CsvSource({
    "KEEPS_ALL, int[2][3]",
    "KEEPS_ELEMENTS, array<int[2]>",
    "KEEPS_NONE, array<array<int>>"
  })
  void aResultHasOnlyTheSizesThatItsRuleKeeps(SizeRule rule, String type) {
    FunctionDefinition first =
        new FunctionDefinition(
            "first", 1, 1, "", "", "", arguments -> Call.of("first", new First(rule), arguments));
    Expression call = first.build(List.of(new BoundReference(0, MATRIX, true)));
    assertThat(Sizes.describe(call.dataType())).isEqualTo(type);
  }

  @Test
  void anyNullArgumentMakesTheResultNullInGeneratedAndInterpretedCode() {
    List<Expression> columns =
        IntStream.range(0, 3)
            .<Expression>mapToObj(i -> new BoundReference(i, DataTypes.ByteType, true))
            .toList();
    Call call = Call.of("first", new First(SizeRule.KEEPS_NONE), columns);
    UnsafeProjection generated = GenerateUnsafeProjection.generate(Scala.seqOf(call), false);
    for (int missing = 0; missing <= 3; missing++) {
      Object[] values = {(byte) 7, (byte) 8, (byte) 9, null};
      values[missing] = null;
      InternalRow row = new GenericInternalRow(values);
      Byte expected = missing < 3 ? null : (byte) 7;
      assertThat(call.eval(row)).isEqualTo(expected);
      assertThat(generated.apply(row).get(0, DataTypes.ByteType)).isEqualTo(expected);
    }
  }

  @Test
  void anAliasIsTheSameFunction() {
    List<Expression> pair = List.of(QUERY, QUERY);
    FunctionDefinition product = FunctionCatalogue.named("array_inner_product");
    assertThat(product.as("array_dot_product").build(pair))
        .isEqualTo(product.build(pair))
        .isNotEqualTo(FunctionCatalogue.named("array_negative_inner_product").build(pair));
  }

  @Test
  void threadsDoNotShareAKernel() {
    Call call = (Call) FunctionCatalogue.named("array_norm").build(List.of(QUERY));
    RowKernel mine = call.interpreter();
    RowKernel theirs =
        CompletableFuture.supplyAsync(call::interpreter, task -> new Thread(task).start()).join();
    assertThat(call.interpreter()).isSameAs(mine).isNotSameAs(theirs);
  }

  @Test
  void aThreadKeepsNothingOfACallThatItHasInterpreted() {
    WeakReference<RowKernel> kernel = kernelOfADiscardedCall();
    for (int i = 0; i < 5 && kernel.get() != null; i++) {
      ManagementFactory.getMemoryMXBean().gc();
    }
    assertThat(kernel.get()).isNull();
  }

  private static WeakReference<RowKernel> kernelOfADiscardedCall() {
    Call call = (Call) FunctionCatalogue.named("array_norm").build(List.of(QUERY));
    assertThat(call.eval(null)).isEqualTo(5f);
    return new WeakReference<>(call.interpreter());
  }
}
