package io.arraylane.function;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.shim.Parsers;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Relabel;
import io.arraylane.type.Sizes;
import io.arraylane.type.text.ListText;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;

/** The functions that build, measure and index arrays of any element type. */
final class ArrayFunctions {
  private ArrayFunctions() {}

  static List<FunctionDefinition> definitions() {
    return List.of(
        new FunctionDefinition(
            "array_value",
            1,
            FunctionDefinition.UNBOUNDED,
            "_FUNC_(a, b, ...) - Returns a fixed-size array of the arguments.",
            "SELECT _FUNC_(1, 2, 3)",
            "[1,2,3]",
            ArrayFunctions::arrayValue),
        new FunctionDefinition(
            "to_fixed_array",
            2,
            3,
            "_FUNC_(x, n[, type]) - Casts a list, an array or text to an array of size n, with"
                + " elements of the named type. A row of another size is an error.",
            "SELECT _FUNC_(array(1, 2), 2, 'float')",
            "[1.0,2.0]",
            ArrayFunctions::toFixedArray),
        new FunctionDefinition(
            "array_length",
            1,
            2,
            "_FUNC_(x[, dimension]) - Returns the length of a list or an array. Dimension 1 is the"
                + " outermost.",
            "SELECT _FUNC_(array_value(array_value(1, 2, 3)), 2)",
            "3",
            ArrayFunctions::arrayLength),
        new FunctionDefinition(
            "list_extract",
            2,
            2,
            "_FUNC_(x, i) - Returns element i, counting from 1, or from the end if i is negative."
                + " Returns NULL if there is none.",
            "SELECT _FUNC_(array(7, 8, 9), -1)",
            "9",
            ArrayFunctions::listExtract));
  }

  private static Expression arrayValue(List<Expression> elements) {
    elements.stream()
        .map(Expression::dataType)
        .distinct()
        .forEach(element -> FixedArrayType.of(element, elements.size()));
    return new Relabel(
        new CreateArray(Scala.seq(elements), false),
        new FixedArrayType(DataTypes.NullType, elements.size()));
  }

  private static Expression toFixedArray(List<Expression> arguments) {
    String name = "to_fixed_array";
    Expression value = arguments.get(0);
    Expression size = arguments.get(1);
    if (!size.foldable() || !(size.dataType() instanceof IntegralType) || size.eval(null) == null) {
      throw Errors.atAnalysis(name, "the size must be a constant integer");
    }
    DataType element;
    if (arguments.size() == 3) {
      Expression type = arguments.get(2);
      if (!type.foldable() || !(type.dataType() instanceof StringType) || type.eval(null) == null) {
        throw Errors.atAnalysis(
            name, "the element type must be a constant string, such as 'float'");
      }
      element =
          CharVarcharUtils.replaceCharVarcharWithStringForCast(
              Parsers.parseDataType(type.eval(null).toString()));
    } else if (value.dataType() instanceof StringType) {
      throw Errors.atAnalysis(name, "text needs an element type, such as 'float'");
    } else {
      element = ((ArrayType) list(name, value).dataType()).elementType();
    }
    DataType target =
        FixedArrayType.checked(element, BigInteger.valueOf(((Number) size.eval(null)).longValue()));
    return SizeCheck.of(name, ListText.readIfText(Casts.of(value, Sizes.erase(target))), target);
  }

  private static Expression arrayLength(List<Expression> arguments) {
    String name = "array_length";
    Expression array = list(name, arguments.get(0));
    if (arguments.size() == 1) {
      return new ArrayLength(name, List.of(array));
    }
    Expression dimension = integer(name, arguments.get(1));
    if (dimension.foldable() && dimension.eval(null) instanceof Number constant) {
      Optional<String> refusal = ArrayLength.refusal(array.dataType(), constant.longValue());
      // The analyzer may yet learn an inner size, as under UNION; a missing level is final.
      if (refusal.isPresent() && refusal.get().contains("out of range")) {
        throw Errors.atAnalysis(name, refusal.get());
      }
    }
    return new ArrayLength(name, List.of(array, dimension));
  }

  private static Expression listExtract(List<Expression> arguments) {
    String name = "list_extract";
    return new ListExtract(List.of(list(name, arguments.get(0)), integer(name, arguments.get(1))));
  }

  private static Expression list(String function, Expression argument) {
    if (argument.dataType() instanceof NullType) {
      return Casts.of(argument, new ArrayType(DataTypes.NullType, true));
    } else if (argument.dataType() instanceof ArrayType) {
      return argument;
    }
    throw Errors.atAnalysis(
        function,
        "argument 1 must be a list or an array, but is " + Sizes.describe(argument.dataType()));
  }

  private static Expression integer(String function, Expression argument) {
    if (argument.dataType() instanceof IntegralType || argument.dataType() instanceof NullType) {
      return argument;
    }
    throw Errors.atAnalysis(
        function, "argument 2 must be an integer, but is " + Sizes.describe(argument.dataType()));
  }
}
