package io.arraylane.plan;

import io.arraylane.interop.PlaceholderNode;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/**
 * What a nearest-neighbour join computes of each row of one side. It is an expression only so that
 * Spark's rules see its parts.
 */
public final class JoinInput extends PlaceholderNode {
  private static final long serialVersionUID = 1L;

  /** The lists that make up the children, in their order. */
  private enum Part {
    VECTOR,
    KEYS,
    TERMS,
    PER,
    DISTINCT_BY,
    KEPT
  }

  /** How many children each {@link Part} has. */
  private final List<Integer> counts;

  /**
   * @param vector if it fails, the error is raised only for a pair that is to be scored
   * @param keys two rows pair only if theirs are the same bytes, and none is NULL
   * @param terms the DOUBLE operands of the search's formula; one that fails counts as unknown
   */
  public JoinInput(Expression vector, List<Expression> keys, List<Expression> terms) {
    this(List.of(List.of(vector), keys, terms, List.of(), List.of(), List.of()));
  }

  private JoinInput(List<List<Expression>> parts) {
    this(parts.stream().flatMap(List::stream).toList(), parts.stream().map(List::size).toList());
  }

  private JoinInput(List<Expression> children, List<Integer> counts) {
    super(children, counts);
    this.counts = counts;
  }

  /** Sets {@link #per}, and normalizes the values. */
  public JoinInput withPer(List<? extends Expression> values) {
    return with(Part.PER, values.stream().map(Keys::normalized).toList());
  }

  /** Sets {@link #distinctBy}, and normalizes the values. */
  public JoinInput withDistinctBy(List<? extends Expression> values) {
    return with(Part.DISTINCT_BY, values.stream().map(Keys::normalized).toList());
  }

  /** Makes Spark keep these columns in the side's plan, even if nothing uses them. */
  public JoinInput keeping(List<Attribute> columns) {
    return with(Part.KEPT, List.copyOf(columns));
  }

  public Expression vector() {
    return child(0);
  }

  public List<Expression> keys() {
    return part(Part.KEYS);
  }

  public List<Expression> terms() {
    return part(Part.TERMS);
  }

  /**
   * A left row gets its k nearest for each value of these. Equal values are the same bytes, and
   * NULL is a value like any other. Only the right input has them.
   */
  public List<Expression> per() {
    return part(Part.PER);
  }

  /**
   * A left row gets at most one match, the best, for each value of these, within each value of
   * {@link #per}. They are compared as those are, and only the right input has them.
   */
  public List<Expression> distinctBy() {
    return part(Part.DISTINCT_BY);
  }

  private List<Expression> part(Part part) {
    int index = List.of(Part.values()).indexOf(part);
    int start = counts.stream().limit(index).mapToInt(Integer::intValue).sum();
    return childList().subList(start, start + counts.get(index));
  }

  private JoinInput with(Part changed, List<Expression> replacement) {
    return new JoinInput(
        Stream.of(Part.values()).map(each -> each == changed ? replacement : part(each)).toList());
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new JoinInput(replacements, counts);
  }

  @Override
  public DataType dataType() {
    return vector().dataType();
  }

  @Override
  public String toString() {
    return vector()
        + listed("within", keys())
        + listed("per", per())
        + listed("distinct by", distinctBy());
  }

  private static String listed(String label, List<Expression> values) {
    return values.isEmpty() ? "" : " " + label + " " + values;
  }
}
