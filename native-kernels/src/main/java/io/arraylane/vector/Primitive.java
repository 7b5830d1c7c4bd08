package io.arraylane.vector;

/** The type of a flat vector's values, each held in the Java array of the same name. */
public enum Primitive {
  /** Held in a {@code byte[]} as 0 or 1, as Spark holds it. */
  BOOLEAN(1),
  BYTE(1),
  SHORT(2),
  INT(4),
  LONG(8),
  FLOAT(4),
  DOUBLE(8);

  private final int bytes;

  Primitive(int bytes) {
    this.bytes = bytes;
  }

  public int bytes() {
    return bytes;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  public Object allocate(int length) {
    return switch (this) {
      case BOOLEAN, BYTE -> new byte[length];
      case SHORT -> new short[length];
      case INT -> new int[length];
      case LONG -> new long[length];
      case FLOAT -> new float[length];
      case DOUBLE -> new double[length];
    };
  }
}
