package io.arraylane.function.catalogue;

import io.arraylane.config.Settings;
import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.Call;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.RowKernel;
import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Simd;
import java.util.Optional;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;

/** {@code arraylane_diagnose()}: the state of Arraylane in the JVM that evaluates it. */
record Diagnosis() implements ArraylaneFunction {
  static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "arraylane_diagnose",
          0,
          0,
          "_FUNC_() - Returns the process that evaluates it, Arraylane's version there, whether SIMD is on,"
              + " its width in bits, and otherwise the reason.",
          "SELECT _FUNC_().process FROM VALUES (1)",
          "driver",
          arguments -> Call.of(arguments.name(), new Diagnosis(), arguments));

  private static final StructType TYPE =
      new StructType()
          .add("process", DataTypes.StringType)
          .add("version", DataTypes.StringType)
          .add("simd", DataTypes.BooleanType)
          .add("bits", DataTypes.IntegerType)
          .add("reason", DataTypes.StringType);

  @Override
  public DataType resultType(Call call) {
    return TYPE;
  }

  @Override
  public Input input() {
    return Input.PROCESS;
  }

  @Override
  public RowKernel rowKernel(Call call, Kernels kernels) {
    return arguments -> diagnose(kernels);
  }

  private static InternalRow diagnose(Kernels kernels) {
    Optional<String> obstacle =
        kernels == Kernels.FASTEST ? Simd.obstacle() : Optional.of(Settings.SIMD + " is false");
    String process =
        TaskContext.get() == null ? "driver" : "executor " + SparkEnv.get().executorId();
    return new GenericInternalRow(
        new Object[] {
          UTF8String.fromString(process),
          UTF8String.fromString(Diagnosis.class.getPackage().getImplementationVersion()),
          obstacle.isEmpty(),
          obstacle.isEmpty() ? Simd.bits() : 0,
          UTF8String.fromString(obstacle.orElse(null))
        });
  }
}
