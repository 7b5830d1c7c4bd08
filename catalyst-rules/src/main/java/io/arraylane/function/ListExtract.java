package io.arraylane.function;

import io.arraylane.interop.Casts;
import io.arraylane.interop.ReplaceableNode;
import io.arraylane.interop.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullIf;
import org.apache.spark.sql.types.DataTypes;

/** {@code list_extract(array(7, 8), -1)} is 8: 1-based, and NULL out of range. */
public final class ListExtract extends ReplaceableNode {
  private static final long serialVersionUID = 1L;

  ListExtract(List<Expression> arguments) {
    super(arguments);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new ListExtract(replacements);
  }

  @Override
  public String prettyName() {
    return "list_extract";
  }

  @Override
  public Expression replacement() {
    // Spark's element_at fails at 0 and overflows at the least INT. Both are merely out of range.
    Expression index = Casts.inMode(child(1), DataTypes.IntegerType, EvalMode.TRY());
    Expression safe = nullIf(nullIf(index, 0), Integer.MIN_VALUE);
    return new ElementAt(child(0), safe, Scala.none(), false);
  }

  private static Expression nullIf(Expression index, int excluded) {
    Literal literal = new Literal(excluded, DataTypes.IntegerType);
    return index.deterministic()
        ? new If(new EqualTo(index, literal), new Literal(null, DataTypes.IntegerType), index)
        : new NullIf(index, literal);
  }
}
