package io.arraylane.function.higherorder;

import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.argument.Arguments;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Trees;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/**
 * {@code keep_float(x * 2, x)} is FLOAT if x is. Python's lambdas, which have no suffix F, use it.
 */
public final class KeepFloat {
  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "keep_float",
          2,
          2,
          "_FUNC_(value, like) - Returns the value as FLOAT, if like is FLOAT and only constants or functions made the value DOUBLE.",
          "SELECT typeof(_FUNC_(x / 2, x)) FROM VALUES (1F) t(x)",
          "float",
          KeepFloat::bind);

  private KeepFloat() {}

  private static Expression bind(Arguments arguments) {
    Expression value = arguments.get(0);
    boolean narrows =
        arguments.get(1).dataType() instanceof FloatType
            && value.dataType() instanceof DoubleType
            && !Trees.any(value, KeepFloat::asksForDouble);
    return narrows ? Casts.of(value, DataTypes.FloatType) : value;
  }

  /** A cast that the user wrote, a function of theirs, or data that is wider than FLOAT. */
  private static boolean asksForDouble(Expression node) {
    boolean isSource =
        node instanceof Cast cast
            ? Casts.isExplicit(cast)
            : node instanceof UserDefinedExpression
                || (node.children().isEmpty() && !node.foldable());
    return isSource
        && node.dataType()
            .existsRecursively(type -> type instanceof DoubleType || type instanceof DecimalType);
  }
}
