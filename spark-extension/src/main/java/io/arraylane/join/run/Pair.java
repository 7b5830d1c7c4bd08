package io.arraylane.join.run;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * One row of the join's output. Its payloads last only until the next pair.
 *
 * @param right null for an unmatched left row, and where the output needs no right column
 * @param score null for NULL
 * @param rank from 1, or 0 for an unmatched left row
 */
public record Pair(UnsafeRow left, UnsafeRow right, Double score, int rank) {}
