package io.arraylane.eval;

import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.util.function.Supplier;

/** A function of no arguments. Its one row is made when first needed, and only once. */
public final class ConstantValue extends BatchFunction {
  private final Supplier<ValueVector> source;
  private ValueVector value;

  public ConstantValue(ValueType type, Supplier<ValueVector> source) {
    super(type);
    this.source = source;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments) {
    if (value == null) {
      value = source.get();
    }
    return value;
  }
}
