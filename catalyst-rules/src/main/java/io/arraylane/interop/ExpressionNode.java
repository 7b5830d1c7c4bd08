package io.arraylane.interop;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * What a Scala case class gives an expression. Two nodes are equal when their class, children and
 * options are, so pass the constructor every option that bears on the result.
 */
public abstract class ExpressionNode extends Expression implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Expression[] children;
  private final Object[] options;
  private transient Seq<Expression> childSeq;
  private transient int hash;

  protected ExpressionNode(List<? extends Expression> children, Object... options) {
    this.children = children.toArray(new Expression[0]);
    this.options = options;
  }

  /** A node with the same options over other children. */
  protected abstract Expression withChildren(List<Expression> replacements);

  public final Expression child(int index) {
    return children[index];
  }

  public final List<Expression> childList() {
    return List.of(children);
  }

  @Override
  public final Seq<Expression> children() {
    if (childSeq == null) {
      childSeq = Scala.seqOf(children).toIndexedSeq();
    }
    return childSeq;
  }

  @Override
  public final Expression withNewChildrenInternal(IndexedSeq<Expression> replacements) {
    return withChildren(Scala.list(replacements));
  }

  @Override
  public final Expression makeCopy(Object[] arguments) {
    return withNewChildren(
        Scala.seqOf(Arrays.copyOf(arguments, children.length, Expression[].class)));
  }

  /** Plans print the children alone. */
  @Override
  public Iterator<Object> stringArgs() {
    return productIterator().take(children.length);
  }

  @Override
  public final scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return Scala.jsonField("options", Arrays.toString(options));
  }

  @Override
  public final int productArity() {
    return children.length + options.length;
  }

  @Override
  public final Object productElement(int index) {
    return index < children.length ? children[index] : options[index - children.length];
  }

  @Override
  public final boolean canEqual(Object other) {
    return other != null && other.getClass() == getClass();
  }

  @Override
  public final boolean equals(Object other) {
    return other instanceof ExpressionNode node
        && canEqual(node)
        && Arrays.equals(options, node.options)
        && Arrays.equals(children, node.children);
  }

  @Override
  public final int hashCode() {
    if (hash == 0) {
      // Options stay out: an enum's hash differs between JVMs.
      hash = Objects.hash(getClass().getName(), Arrays.hashCode(children));
    }
    return hash;
  }
}
