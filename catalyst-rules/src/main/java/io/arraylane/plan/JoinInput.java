package io.arraylane.plan;

import io.arraylane.interop.Code;
import io.arraylane.interop.ExpressionNode;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;

/**
 * What a nearest-neighbour join computes of each row of one side. It is an expression only so that
 * Spark's rules see its parts.
 */
public final class JoinInput extends ExpressionNode {
  private static final long serialVersionUID = 1L;

  private final int keyCount;
  private final int termCount;

  /**
   * @param vector if it fails, the error is raised only for a pair that is to be scored
   * @param keys two rows pair only if theirs are the same bytes, and none is NULL
   * @param terms the DOUBLE operands of the search's formula; one that fails counts as unknown
   */
  public JoinInput(Expression vector, List<Expression> keys, List<Expression> terms) {
    this(
        Stream.of(List.of(vector), keys, terms).flatMap(List::stream).toList(),
        keys.size(),
        terms.size());
  }

  private JoinInput(List<Expression> parts, int keyCount, int termCount) {
    super(parts, keyCount, termCount);
    this.keyCount = keyCount;
    this.termCount = termCount;
  }

  /** The same, and keeping Spark from pruning these columns, needed or not. */
  public JoinInput holding(List<Attribute> columns) {
    return new JoinInput(
        Stream.concat(childList().stream().limit(1L + keyCount + termCount), columns.stream())
            .toList(),
        keyCount,
        termCount);
  }

  public Expression vector() {
    return child(0);
  }

  public List<Expression> keys() {
    return childList().subList(1, 1 + keyCount);
  }

  public List<Expression> terms() {
    return childList().subList(1 + keyCount, 1 + keyCount + termCount);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new JoinInput(replacements, keyCount, termCount);
  }

  @Override
  public DataType dataType() {
    return vector().dataType();
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public String toString() {
    return vector() + (keyCount == 0 ? "" : " within " + keys());
  }

  @Override
  public Object eval(InternalRow row) {
    throw new IllegalStateException("A join evaluates the parts of its input one by one");
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return Code.interpreted(this, context, result);
  }
}
