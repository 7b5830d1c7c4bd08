package io.arraylane.vectorindex.search;

import io.arraylane.interop.PlaceholderNode;
import io.arraylane.interop.Scala;
import io.arraylane.plan.JoinInput;
import io.arraylane.plan.NearestJoin;
import io.arraylane.plan.Search;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/**
 * What a {@link NearestJoin} asks of an index. It is an expression only so that Spark's rules see
 * its parts.
 */
public final class IndexQuery extends PlaceholderNode {
  private static final long serialVersionUID = 1L;

  final ChosenIndex index;
  final Search search;

  private IndexQuery(ChosenIndex index, Search search, List<Expression> parts) {
    super(parts, index, search);
    this.index = index;
    this.search = search;
  }

  static IndexQuery of(ChosenIndex index, NearestJoin join) {
    List<Expression> parts = new ArrayList<>(List.of(join.leftInput, join.rightInput, join.value));
    parts.addAll(Scala.list(join.conditions));
    return new IndexQuery(index, join.search, parts);
  }

  JoinInput leftInput() {
    return (JoinInput) child(0);
  }

  JoinInput rightInput() {
    return (JoinInput) child(1);
  }

  Expression value() {
    return child(2);
  }

  List<Expression> conditions() {
    return childList().subList(3, childList().size());
  }

  /** The join of these two that needs no index. */
  NearestJoin join(
      Search kind, Attribute score, Seq<Attribute> rank, LogicalPlan left, LogicalPlan right) {
    return new NearestJoin(
        kind,
        leftInput(),
        rightInput(),
        Scala.seq(conditions()),
        value(),
        score,
        rank,
        left,
        right);
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new IndexQuery(index, search, replacements);
  }

  @Override
  public DataType dataType() {
    return value().dataType();
  }

  @Override
  public String toString() {
    String tests = conditions().isEmpty() ? "" : ", " + Scala.seq(conditions()).mkString(" AND ");
    return "%s, %s, %s, %s%s".formatted(index, search, leftInput(), rightInput(), tests);
  }
}
