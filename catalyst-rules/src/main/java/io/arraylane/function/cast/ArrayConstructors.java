package io.arraylane.function.cast;

import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.argument.Arguments;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.shim.Parsers;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import java.math.BigInteger;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StringType;

/**
 * The functions that make a list or a fixed-size array. They need no kernel: each binds to one of
 * Spark's expressions, and adds the size if there is one.
 */
public final class ArrayConstructors {
  public static final FunctionDefinition ARRAY_VALUE =
      new FunctionDefinition(
          "array_value",
          1,
          FunctionDefinition.UNBOUNDED,
          "_FUNC_(a, b, ...) - Returns a fixed-size array of the arguments.",
          "SELECT _FUNC_(1, 2, 3)",
          "[1,2,3]",
          ArrayConstructors::arrayValue);

  public static final FunctionDefinition LIST_VALUE =
      new FunctionDefinition(
          "list_value",
          0,
          FunctionDefinition.UNBOUNDED,
          "_FUNC_(a, b, ...) - Returns a plain list of the arguments, as array(a, b, ...) does.",
          "SELECT _FUNC_(1, 2, 3)",
          "[1,2,3]",
          elements -> new CreateArray(Scala.seq(elements), false));

  public static final FunctionDefinition TO_FIXED_ARRAY =
      new FunctionDefinition(
          "to_fixed_array",
          2,
          3,
          "_FUNC_(x, n[, type]) - Casts a list, an array or text to an array of size n, with"
              + " elements of the named type. A row of another size is an error.",
          "SELECT _FUNC_(array(1, 2), 2, 'float')",
          "[1.0,2.0]",
          ArrayConstructors::toFixedArray);

  private ArrayConstructors() {}

  private static Expression arrayValue(Arguments elements) {
    // The elements have no common type yet, so the limits on sizes are checked for each.
    elements.stream()
        .map(Expression::dataType)
        .distinct()
        .forEach(element -> FixedArrayType.of(element, elements.size()));
    return new Relabel(
        new CreateArray(Scala.seq(elements), false),
        new FixedArrayType(DataTypes.NullType, elements.size()));
  }

  private static Expression toFixedArray(Arguments arguments) {
    Object size =
        arguments
            .constant(1, IntegralType.class)
            .orElseThrow(() -> arguments.refusal("the size must be a constant integer"));
    DataType target =
        FixedArrayType.checked(
            elementType(arguments), BigInteger.valueOf(((Number) size).longValue()));
    Cast cast = Casts.of(arguments.get(0), Sizes.erase(target));
    return SizeCheck.of(arguments.name(), TextCasts.readIfText(cast), target);
  }

  private static DataType elementType(Arguments arguments) {
    if (arguments.size() == 3) {
      String refusal = "the element type must be a constant string, such as 'float'";
      Object name =
          arguments.constant(2, StringType.class).orElseThrow(() -> arguments.refusal(refusal));
      return CharVarcharUtils.replaceCharVarcharWithStringForCast(
          Parsers.parseDataType(name.toString()));
    } else if (arguments.get(0).dataType() instanceof StringType) {
      throw arguments.refusal("text needs an element type, such as 'float'");
    }
    return ((ArrayType) arguments.list(0).dataType()).elementType();
  }
}
