package io.arraylane.function.argument;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.type.Sizes;
import java.util.AbstractList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;

/** The arguments of a call that is being bound, with checks whose errors name the function. */
public final class Arguments extends AbstractList<Expression> {
  private final String name;
  private final List<Expression> values;

  public Arguments(String name, List<Expression> values) {
    this.name = name;
    this.values = values;
  }

  /** The name by which the function was called. */
  public String name() {
    return name;
  }

  @Override
  public Expression get(int position) {
    return values.get(position);
  }

  @Override
  public int size() {
    return values.size();
  }

  /** A list or an array of anything. A bare NULL is given the type of a list. */
  public Expression list(int position) {
    DataType type = get(position).dataType();
    if (type instanceof NullType) {
      return Casts.of(get(position), new ArrayType(DataTypes.NullType, true));
    }
    return require(position, type instanceof ArrayType, "a list or an array");
  }

  /** As {@link #list}, of elements that have an order. */
  public Expression sortableList(int position) {
    Expression list = list(position);
    require(
        position, RowOrdering.isOrderable(list.dataType()), "a list of values that can be sorted");
    return list;
  }

  /** A list or an array of numbers, or NULL. */
  public Expression embedding(int position) {
    return require(position, Numbers.areAt(1, get(position).dataType()), "an array of numbers");
  }

  /** A list of lists of numbers, or NULL. */
  public Expression matrix(int position) {
    return require(
        position, Numbers.areAt(2, get(position).dataType()), "an array of arrays of numbers");
  }

  /** BINARY, or NULL, which is given that type. */
  public Expression binary(int position) {
    DataType type = get(position).dataType();
    return type instanceof NullType
        ? Casts.of(get(position), DataTypes.BinaryType)
        : require(position, type instanceof BinaryType, "BINARY");
  }

  /** An integer of any width, or NULL. */
  public Expression integer(int position) {
    DataType type = get(position).dataType();
    return require(
        position, type instanceof IntegralType || type instanceof NullType, "an integer");
  }

  /** The value of a constant of the given kind. Empty for any other argument, and for NULL. */
  public Optional<Object> constant(int position, Class<? extends DataType> kind) {
    Expression argument = get(position);
    return argument.foldable() && kind.isInstance(argument.dataType())
        ? Optional.ofNullable(argument.eval(null))
        : Optional.empty();
  }

  /** Throws an analysis error that names the function; write {@code throw}. */
  public RuntimeException refusal(String message) {
    return Errors.atAnalysis(name, message);
  }

  public Expression require(int position, boolean fits, String expected) {
    if (!fits) {
      throw refusal(
          "argument %d must be %s, but is %s"
              .formatted(position + 1, expected, Sizes.describe(get(position).dataType())));
    }
    return get(position);
  }
}
