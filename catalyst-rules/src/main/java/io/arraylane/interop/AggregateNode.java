package io.arraylane.interop;

import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** What a Scala case class gives an aggregate of one argument whose buffer is a Java object. */
public abstract class AggregateNode<T> extends TypedImperativeAggregate<T> implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Where the aggregate lies in the buffer that it updates, and in those that it merges. */
  public record Offsets(int mutable, int input) implements Serializable {}

  protected final Expression child;
  private final Object option;
  private final Offsets offsets;

  /** Two nodes are equal when their class and these arguments are. */
  protected AggregateNode(Expression child, Object option, Offsets offsets) {
    this.child = child;
    this.option = option;
    this.offsets = offsets;
  }

  protected abstract AggregateNode<T> copy(Expression newChild, Offsets newOffsets);

  @Override
  public final int mutableAggBufferOffset() {
    return offsets.mutable();
  }

  @Override
  public final int inputAggBufferOffset() {
    return offsets.input();
  }

  @Override
  public final ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return copy(child, new Offsets(offset, offsets.input()));
  }

  @Override
  public final ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return copy(child, new Offsets(offsets.mutable(), offset));
  }

  @Override
  public final Seq<Expression> children() {
    return Scala.seqOf(child);
  }

  @Override
  public final Expression withNewChildrenInternal(IndexedSeq<Expression> replacements) {
    return copy(replacements.head(), offsets);
  }

  @Override
  public final Expression makeCopy(Object[] arguments) {
    return copy((Expression) arguments[0], offsets);
  }

  @Override
  public final scala.collection.Iterator<Object> stringArgs() {
    return productIterator().take(1);
  }

  @Override
  public final scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return Scala.jsonField("option", option);
  }

  @Override
  public final int productArity() {
    return 3;
  }

  @Override
  public final Object productElement(int index) {
    return List.of(child, option, offsets).get(index);
  }

  @Override
  public final boolean canEqual(Object other) {
    return other != null && other.getClass() == getClass();
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof AggregateNode<?> node
        && canEqual(node)
        && child.equals(node.child)
        && option.equals(node.option)
        && offsets.equals(node.offsets);
  }

  @Override
  public final int hashCode() {
    return child.hashCode();
  }
}
