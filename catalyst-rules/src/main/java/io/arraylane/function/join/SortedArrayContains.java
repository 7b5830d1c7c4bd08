package io.arraylane.function.join;

import io.arraylane.interop.Code;
import io.arraylane.interop.ExpressionNode;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.math.Ordering;

/**
 * Whether an ascending array with no NULL element holds a value, by binary search. It is false, and
 * not NULL, if either argument is NULL.
 */
public final class SortedArrayContains extends ExpressionNode {
  private static final long serialVersionUID = 1L;

  private final DataType elementType;
  private transient Ordering<Object> ordering;

  public SortedArrayContains(Expression array, Expression value) {
    super(List.of(array, value));
    elementType = value.dataType();
  }

  /** Generated code calls this too. */
  public boolean contains(ArrayData array, Object value) {
    if (ordering == null) {
      ordering = TypeUtils.getInterpretedOrdering(elementType);
    }
    int low = 0;
    int high = array.numElements() - 1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      int order = ordering.compare(array.get(middle, elementType), value);
      if (order == 0) {
        return true;
      } else if (order < 0) {
        low = middle + 1;
      } else {
        high = middle - 1;
      }
    }
    return false;
  }

  @Override
  public Object eval(InternalRow row) {
    if (!(child(0).eval(row) instanceof ArrayData array)) {
      return false;
    }
    Object value = child(1).eval(row);
    return value != null && contains(array, value);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode array = child(0).genCode(context);
    ExprCode value = child(1).genCode(context);
    String found = context.freshName("found");
    String self = context.addReferenceObj("search", this, SortedArrayContains.class.getName());
    String statements =
        """
        %1$s
        Object %2$s = Boolean.FALSE;
        if (!%3$s) {
          %4$s
          %2$s = Boolean.valueOf(!%5$s && %6$s.contains(%7$s, %8$s));
        }
        """
            .formatted(
                array.code(),
                found,
                array.isNull(),
                value.code(),
                value.isNull(),
                self,
                array.value(),
                value.value());
    return Code.unboxing(result, statements, found, dataType());
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new SortedArrayContains(replacements.get(0), replacements.get(1));
  }

  @Override
  public String prettyName() {
    return "sorted_array_contains";
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean nullable() {
    return false;
  }
}
