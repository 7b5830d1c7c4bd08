package io.arraylane.search;

import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;

/**
 * What a search scores pairs by.
 *
 * @param metric what the scorer computes, up to rounding
 * @param requiredSize the size that the scorer demands, or {@code ANY_SIZE}
 */
public record Measure(Metric metric, int requiredSize, PairScorer scorer, Kernels kernels) {}
