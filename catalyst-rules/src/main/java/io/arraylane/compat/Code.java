package io.arraylane.compat;

import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;

/** Stands in for Scala's {@code code"..."} interpolator. */
public final class Code {
  private Code() {}

  /** {@code result} with Java statements that declare and set its two variables. */
  public static ExprCode of(ExprCode result, String statements) {
    // A block reads its text as a Scala literal.
    Block block = new CodeBlock(Scala.seqOf(statements.replace("\\", "\\\\")), Scala.seqOf());
    return new ExprCode(block, result.isNull(), result.value());
  }
}
