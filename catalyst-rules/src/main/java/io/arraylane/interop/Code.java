package io.arraylane.interop;

import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;

/** Stands in for Scala's {@code code"..."} interpolator. */
public final class Code {
  private Code() {}

  /** {@code result} with Java statements that declare and set its two variables. */
  public static ExprCode of(ExprCode result, String statements) {
    // A block reads its text as a Scala literal.
    Block block = new CodeBlock(Scala.seqOf(statements.replace("\\", "\\\\")), Scala.seqOf());
    return new ExprCode(block, result.isNull(), result.value());
  }

  /**
   * {@code result} from statements that leave it, or null, in the Object variable {@code boxed}.
   */
  public static ExprCode unboxing(ExprCode result, String statements, String boxed, DataType type) {
    return of(
        result,
        """
        %1$s
        boolean %3$s = %2$s == null;
        %4$s %5$s = %6$s;
        if (!%3$s) {
          %5$s = (%7$s) %2$s;
        }
        """
            .formatted(
                statements,
                boxed,
                result.isNull(),
                CodeGenerator.javaType(type),
                result.value(),
                CodeGenerator.defaultValue(type, false),
                CodeGenerator.boxedType(type)));
  }
}
