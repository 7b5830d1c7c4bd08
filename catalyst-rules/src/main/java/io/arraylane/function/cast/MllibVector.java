package io.arraylane.function.cast;

import io.arraylane.interop.Code;
import io.arraylane.interop.ExpressionNode;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * One of MLlib's vectors, dense or sparse, as a list of DOUBLE. It needs none of MLlib's classes.
 */
public final class MllibVector extends ExpressionNode {
  private static final long serialVersionUID = 1L;
  private static final Set<String> TYPES =
      Set.of("org.apache.spark.ml.linalg.VectorUDT", "org.apache.spark.mllib.linalg.VectorUDT");
  // The fields of the struct in which Spark holds such a vector.
  private static final int KIND = 0;
  private static final int SIZE = 1;
  private static final int INDICES = 2;
  private static final int VALUES = 3;
  private static final byte DENSE = 1;

  private MllibVector(Expression vector) {
    super(List.of(vector));
  }

  /** Any other value is returned as it is. */
  public static Expression asList(Expression value) {
    return TYPES.contains(value.dataType().getClass().getName()) ? new MllibVector(value) : value;
  }

  /** Public for generated code. */
  public static ArrayData elements(InternalRow vector) {
    ArrayData values = vector.getArray(VALUES);
    if (vector.getByte(KIND) == DENSE) {
      return values;
    }
    double[] dense = new double[vector.getInt(SIZE)];
    ArrayData indices = vector.getArray(INDICES);
    for (int at = 0; at < indices.numElements(); at++) {
      dense[indices.getInt(at)] = values.getDouble(at);
    }
    return UnsafeArrayData.fromPrimitiveArray(dense);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new MllibVector(replacements.get(0));
  }

  @Override
  public String prettyName() {
    return "vector_to_array";
  }

  @Override
  public DataType dataType() {
    return new ArrayType(DataTypes.DoubleType, false);
  }

  @Override
  public boolean nullable() {
    return child(0).nullable();
  }

  @Override
  public boolean nullIntolerant() {
    return true;
  }

  @Override
  public Object eval(InternalRow row) {
    return child(0).eval(row) instanceof InternalRow vector ? elements(vector) : null;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode vector = child(0).genCode(context);
    String list = context.freshName("list");
    return Code.unboxing(
        result,
        "%s\nObject %s = %s ? null : %s.elements(%s);"
            .formatted(vector.code(), list, vector.isNull(), getClass().getName(), vector.value()),
        list,
        dataType());
  }
}
