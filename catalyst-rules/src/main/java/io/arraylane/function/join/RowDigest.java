package io.arraylane.function.join;

import io.arraylane.interop.Code;
import io.arraylane.interop.ExpressionNode;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * The SHA-256 of a struct's bytes. Unlike Spark's hashes it takes every type, and it differs for
 * any two values that a query could tell apart.
 */
public final class RowDigest extends ExpressionNode {
  private static final long serialVersionUID = 1L;

  private transient UnsafeProjection toBytes;

  /** The struct must not be NULL. */
  public RowDigest(Expression struct) {
    super(List.of(struct));
  }

  /** Generated code calls this too. Threads may share the node, and so the projection's buffer. */
  public synchronized byte[] digest(InternalRow struct) {
    if (toBytes == null) {
      toBytes = UnsafeProjection.create((StructType) child(0).dataType());
    }
    return DigestUtils.sha256(toBytes.apply(struct).getBytes());
  }

  @Override
  public Object eval(InternalRow row) {
    return digest((InternalRow) child(0).eval(row));
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode struct = child(0).genCode(context);
    String digest = context.freshName("digest");
    String self = context.addReferenceObj("node", this, RowDigest.class.getName());
    String statements =
        "%s\nObject %s = %s.digest(%s);".formatted(struct.code(), digest, self, struct.value());
    return Code.unboxing(result, statements, digest, dataType());
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new RowDigest(replacements.get(0));
  }

  @Override
  public String prettyName() {
    return "row_digest";
  }

  @Override
  public DataType dataType() {
    return DataTypes.BinaryType;
  }

  @Override
  public boolean nullable() {
    return false;
  }
}
