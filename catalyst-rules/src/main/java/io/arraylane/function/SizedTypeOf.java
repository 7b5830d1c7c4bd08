package io.arraylane.function;

import io.arraylane.interop.ReplaceableNode;
import io.arraylane.type.Sizes;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/**
 * {@code typeof(array_value(1, 2))} is {@code int[2]}. Spark's own gives the catalog's plain form.
 */
public final class SizedTypeOf extends ReplaceableNode {
  private static final long serialVersionUID = 1L;

  public SizedTypeOf(Expression value) {
    super(List.of(value));
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new SizedTypeOf(replacements.get(0));
  }

  @Override
  public String prettyName() {
    return "typeof";
  }

  @Override
  public boolean foldable() {
    return true;
  }

  @Override
  public Expression replacement() {
    return Literal.create(Sizes.describe(child(0).dataType()), DataTypes.StringType);
  }
}
