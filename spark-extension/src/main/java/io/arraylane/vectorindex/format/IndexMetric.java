package io.arraylane.vectorindex.format;

import io.arraylane.function.metric.Bound.Geometry;
import io.arraylane.interop.Errors;
import java.util.Arrays;
import java.util.Locale;

/** What an index is built for. */
public enum IndexMetric {
  COSINE(Geometry.ANGLE, "cosine_similarity"),
  L2(Geometry.DISTANCE, "l2_distance"),
  INNER_PRODUCT(Geometry.PRODUCT, "inner_product");

  public final Geometry geometry;
  private final String otherName;

  IndexMetric(Geometry geometry, String otherName) {
    this.geometry = geometry;
    this.otherName = otherName;
  }

  public static IndexMetric named(String name) {
    return Arrays.stream(values())
        .filter(each -> each.name().equalsIgnoreCase(name) || each.otherName.equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                Errors.atRuntime(
                    "A vector index has the metric 'cosine', 'l2' or 'inner_product', not '%s'"
                        .formatted(name)));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
