package io.arraylane.function.metric;

import java.util.function.DoubleUnaryOperator;

/**
 * How a metric follows from inner products, which a search can compute in bulk.
 *
 * @param closeness turns a score into the geometry's closeness, which grows as a pair gets nearer
 */
public record Bound(Geometry geometry, DoubleUnaryOperator closeness) {
  /** What the closeness of a and b is. */
  public enum Geometry {
    /** {@code a.b} */
    PRODUCT,
    /** {@code a.b / (|a| |b|)} */
    ANGLE,
    /** {@code -|a - b|^2 / 2} */
    DISTANCE
  }
}
