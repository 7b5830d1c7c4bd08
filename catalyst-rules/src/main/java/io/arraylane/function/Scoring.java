package io.arraylane.function;

import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.Metric;
import io.arraylane.kernel.Kernels;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * What a search needs to score pairs just as a call does. Ask the call again on each executor: this
 * does not serialise.
 *
 * @param requiredSize the size that each embedding must have, or {@code ANY_SIZE}
 * @param calculators makes a calculator, which serves one thread
 * @param wrongSize the call's error, from the sizes of a pair that a calculator has failed
 */
public record Scoring(
    Metric metric,
    int requiredSize,
    Function<Kernels, EmbeddingCalculator> calculators,
    BiFunction<Integer, Integer, RuntimeException> wrongSize) {}
