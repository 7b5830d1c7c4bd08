package io.arraylane.plan;

import io.arraylane.interop.PlaceholderNode;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.types.DataType;

/**
 * What de-duplication reads of each row. It is an expression only so that Spark's rules see its
 * parts.
 */
public final class DuplicateInput extends PlaceholderNode {
  private static final long serialVersionUID = 1L;
  private static final int SINGLE_PARTS = 3;

  private final int keyCount;

  /**
   * @param matchesItself whether a copy of the row would be its duplicate. It is not true where the
   *     vector has no score or a key is NULL
   * @param isRemoved whether the row is known to be removed, so that it removes no other
   * @param keys two rows are duplicates only if these are equal
   */
  public DuplicateInput(
      Expression vector,
      Expression matchesItself,
      Expression isRemoved,
      List<Expression> keys,
      List<SortOrder> order) {
    this(
        Stream.of(List.of(vector, matchesItself, isRemoved), keys, order)
            .<Expression>flatMap(List::stream)
            .toList(),
        keys.size());
  }

  private DuplicateInput(List<Expression> parts, int keyCount) {
    super(parts, keyCount);
    this.keyCount = keyCount;
  }

  public Expression vector() {
    return child(0);
  }

  public Expression matchesItself() {
    return child(1);
  }

  public Expression isRemoved() {
    return child(2);
  }

  public List<Expression> keys() {
    return childList().subList(SINGLE_PARTS, SINGLE_PARTS + keyCount);
  }

  public List<SortOrder> order() {
    return childList().stream()
        .skip((long) SINGLE_PARTS + keyCount)
        .map(SortOrder.class::cast)
        .toList();
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new DuplicateInput(replacements, keyCount);
  }

  @Override
  public DataType dataType() {
    return vector().dataType();
  }

  @Override
  public String toString() {
    return vector() + (keyCount == 0 ? "" : " within " + keys()) + " ordered by " + order();
  }
}
