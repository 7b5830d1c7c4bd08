package io.arraylane.function;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.StrictExpression;
import io.arraylane.type.Sizes;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/**
 * {@code array(1, 2)::INT[2]}: its child's value, once every array in it is seen to have the size
 * that {@link #dataType} claims. The child already has the right element types.
 */
public final class SizeCheck extends StrictExpression {
  private static final long serialVersionUID = 1L;

  private final DataType target;
  private final boolean nullOnMismatch;
  private final String subject;
  private transient DataType type;
  private transient SizeTree sizes;

  private SizeCheck(Expression child, DataType target, boolean nullOnMismatch, String subject) {
    super(List.of(child), target, nullOnMismatch, subject);
    this.target = target;
    this.nullOnMismatch = nullOnMismatch;
    this.subject = subject;
  }

  /** The check of a cast; {@code nullOnMismatch} for {@code try_cast}. */
  public static SizeCheck ofCast(Expression child, DataType target, boolean nullOnMismatch) {
    return new SizeCheck(child, target, nullOnMismatch, "cast to " + Sizes.describe(target));
  }

  /** A cast to a type with sizes, as Spark's cast to plain lists and our check. */
  public static SizeCheck ofCast(Cast cast) {
    DataType target = cast.dataType();
    return ofCast(
        Casts.like(cast, cast.child(), Sizes.erase(target)),
        target,
        cast.evalMode().equals(EvalMode.TRY()));
  }

  /** A check whose error starts with {@code subject}, such as a column or a function. */
  public static SizeCheck of(String subject, Expression child, DataType target) {
    return new SizeCheck(child, target, false, subject);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new SizeCheck(replacements.get(0), target, nullOnMismatch, subject);
  }

  /** Whether an array of another size becomes NULL, and not an error. */
  public boolean nullOnMismatch() {
    return nullOnMismatch;
  }

  @Override
  public DataType dataType() {
    if (type == null) {
      DataType sized = Sizes.copy(target, child(0).dataType());
      type = nullOnMismatch ? sized.asNullable() : sized;
    }
    return type;
  }

  @Override
  public boolean nullable() {
    return nullOnMismatch || super.nullable();
  }

  @Override
  public Object compute(Object value, Object unused) {
    SizeTree tree = sizes;
    if (tree == null) {
      tree = SizeTree.of(dataType());
      sizes = tree;
    }
    SizeTree.Mismatch mismatch = tree.firstMismatch(value);
    if (mismatch == null) {
      return value;
    } else if (nullOnMismatch) {
      return tree.withoutMismatches(value);
    }
    throw Errors.atRuntime(
        subject + ": " + EmbeddingFunction.sizeIsNot(mismatch.expected(), mismatch.found()));
  }

  @Override
  public String prettyName() {
    return nullOnMismatch ? "try_cast" : "cast";
  }

  @Override
  public String sql() {
    return "%s(%s AS %s)"
        .formatted(
            prettyName().toUpperCase(Locale.ROOT),
            operand().sql(),
            Sizes.describe(target).toUpperCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return "%s(%s as %s)".formatted(prettyName(), operand(), Sizes.describe(target));
  }

  /** What is cast. */
  public Expression operand() {
    return child(0) instanceof Cast cast ? cast.child() : child(0);
  }
}
