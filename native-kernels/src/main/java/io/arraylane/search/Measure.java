package io.arraylane.search;

import io.arraylane.function.VectorCalculator;
import io.arraylane.function.VectorOperator;

/**
 * What a search scores pairs by.
 *
 * @param operator what the scorer computes, up to rounding
 * @param requiredSize the size that the scorer demands, or {@link VectorCalculator#ANY_SIZE}
 */
public record Measure(VectorOperator operator, int requiredSize, PairScorer scorer, boolean simd) {}
