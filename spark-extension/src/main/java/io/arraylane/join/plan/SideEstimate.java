package io.arraylane.join.plan;

/**
 * What is known of a side that has not been computed.
 *
 * @param bytes Spark's estimate, which may be far too high or too low
 * @param hasNarrowPayload whether its types keep a payload within {@link SideSize#NARROW_BYTES}
 */
public record SideEstimate(double bytes, int partitions, boolean hasNarrowPayload) {}
