package io.arraylane.function;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.ReplaceableNode;
import io.arraylane.interop.StrictExpression;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * {@code array_length(array(7, 8))} is 2: the length of a list, or of one dimension of an array.
 */
public final class ArrayLength extends ReplaceableNode {
  private static final long serialVersionUID = 1L;

  private final String name;

  public ArrayLength(String name, List<Expression> arguments) {
    super(arguments);
    this.name = name;
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new ArrayLength(name, replacements);
  }

  @Override
  public String prettyName() {
    return name;
  }

  @Override
  public Expression replacement() {
    Size outer = new Size(child(0), false);
    if (children().size() == 1) {
      return outer;
    }
    Expression dimension = Casts.of(child(1), DataTypes.LongType);
    if (dimension.foldable() && Objects.equals(dimension.eval(null), 1L)) {
      return outer;
    }
    // An inner length comes from the type, so the row must bear the type out.
    return new OfDimension(SizeCheck.of(name, child(0), child(0).dataType()), dimension);
  }

  /** Why the type has no length in that dimension, if it has none. */
  static Optional<String> refusal(DataType type, long dimension) {
    List<ArrayType> levels = levels(type);
    if (dimension < 1 || dimension > levels.size()) {
      return Optional.of(
          "dimension %d is out of range, as %s has %d"
              .formatted(dimension, Sizes.describe(type), levels.size()));
    } else if (dimension > 1 && !(levels.get((int) dimension - 1) instanceof FixedArrayType)) {
      return Optional.of(
          "dimension %d of %s has no fixed size".formatted(dimension, Sizes.describe(type)));
    }
    return Optional.empty();
  }

  private static List<ArrayType> levels(DataType type) {
    List<ArrayType> levels = new ArrayList<>();
    for (DataType level = type; level instanceof ArrayType list; level = list.elementType()) {
      levels.add(list);
    }
    return levels;
  }

  private static final class OfDimension extends StrictExpression {
    private static final long serialVersionUID = 1L;

    OfDimension(Expression array, Expression dimension) {
      super(List.of(array, dimension));
    }

    @Override
    protected Expression withChildren(List<Expression> replacements) {
      return new OfDimension(replacements.get(0), replacements.get(1));
    }

    @Override
    public String prettyName() {
      return "array_length";
    }

    @Override
    public String nodeName() {
      return "ArrayLength";
    }

    @Override
    public DataType dataType() {
      return DataTypes.IntegerType;
    }

    @Override
    public Object compute(Object array, Object which) {
      long dimension = (Long) which;
      if (dimension == 1) {
        return ((ArrayData) array).numElements();
      }
      Optional<String> refusal = refusal(child(0).dataType(), dimension);
      if (refusal.isPresent()) {
        throw Errors.atRuntime(prettyName() + ": " + refusal.get());
      }
      return ((FixedArrayType) levels(child(0).dataType()).get((int) dimension - 1)).size();
    }
  }
}
