package io.arraylane.eval;

import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.io.Serializable;

/** A function of no arguments. Its one row is made when first needed, and then kept. */
public final class ConstantValue extends BatchFunction {
  private static final long serialVersionUID = 1L;

  /** Makes the row, in memory of its own. */
  public interface Source extends Serializable {
    ValueVector get();
  }

  private final Source source;
  private transient volatile ValueVector value;

  public ConstantValue(ValueType type, Source source) {
    super(type);
    this.source = source;
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    ValueVector made = value;
    return made == null ? make() : made;
  }

  // The source need not be safe for two threads.
  private synchronized ValueVector make() {
    if (value == null) {
      value = source.get();
    }
    return value;
  }
}
