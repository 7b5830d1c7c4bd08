package io.arraylane.search;

/**
 * A pair that a search keeps.
 *
 * @param left the row's number in the left block
 * @param right what the caller keeps of the right row
 * @param score null for NULL
 * @param position the score's {@link Ranking#position}
 */
public record Match<T>(int left, T right, Double score, long position) {}
