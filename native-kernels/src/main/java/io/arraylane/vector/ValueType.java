package io.arraylane.vector;

import java.io.Serializable;

/** A primitive inside {@code depth} levels of list. */
public record ValueType(Primitive leaf, int depth) implements Serializable {
  public static ValueType of(Primitive leaf) {
    return new ValueType(leaf, 0);
  }

  public boolean isList() {
    return depth > 0;
  }

  public ValueType list() {
    return new ValueType(leaf, depth + 1);
  }

  public ValueType element() {
    return new ValueType(leaf, depth - 1);
  }
}
