package io.arraylane.interop;

import java.io.Serializable;
import java.util.List;
import scala.collection.immutable.Seq;

/** The constructor arguments of an operator, among which are its children. */
record Fields(List<Object> values) implements Serializable {
  Fields(Object[] values) {
    this(List.of(values));
  }

  <T> Seq<T> ofKind(Class<T> kind) {
    return Scala.seq(values.stream().filter(kind::isInstance).map(kind::cast).toList());
  }

  <T> Object[] replacing(Class<T> kind, Seq<T> replacements) {
    scala.collection.Iterator<T> next = replacements.iterator();
    return values.stream().map(value -> kind.isInstance(value) ? next.next() : value).toArray();
  }
}
