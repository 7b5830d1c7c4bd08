package io.arraylane.type;

import io.arraylane.interop.TransparentNode;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/** Its child's value, unchecked, under a type that differs only in the sizes that it claims. */
public final class Relabel extends TransparentNode {
  private static final long serialVersionUID = 1L;

  // The type follows the child's, which type coercion and the optimizer may still change.
  private final DataType template;
  private transient DataType type;

  /** Takes the sizes of {@code template}; below its last level, the child keeps its own. */
  public Relabel(Expression child, DataType template) {
    super(child, template);
    this.template = template;
  }

  /** A resolved expression with the sizes of {@code template}; itself if it has them. */
  public static Expression to(DataType template, Expression value) {
    DataType wanted = Sizes.copy(template, value.dataType());
    if (Sizes.same(wanted, value.dataType())) {
      return value;
    }
    return value instanceof Relabel inner && !(inner.child(0) instanceof CreateArray)
        ? to(wanted, inner.child(0))
        : new Relabel(value, wanted);
  }

  /** A resolved expression as a plain list, at every depth. */
  public static Expression erase(Expression value) {
    return Sizes.any(value.dataType()) ? to(Sizes.erase(value.dataType()), value) : value;
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new Relabel(replacements.get(0), template);
  }

  @Override
  public DataType dataType() {
    if (type == null) {
      type = Sizes.copy(template, child(0).dataType());
    }
    return type;
  }

  @Override
  public String sql() {
    return spelled(child(0).sql());
  }

  @Override
  public String toString() {
    return spelled(child(0).toString());
  }

  private String spelled(String child) {
    return child(0) instanceof CreateArray && template instanceof FixedArrayType
        ? "array_value" + child.substring(child.indexOf('('))
        : child;
  }
}
