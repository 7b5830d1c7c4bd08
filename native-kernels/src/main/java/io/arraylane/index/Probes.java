package io.arraylane.index;

import java.io.Serializable;

/**
 * The cells that a point should search, the most promising first.
 *
 * @param cells the point's own cell, and then other near cells in the order of their walls
 * @param walls for each cell, the distance from the point to the plane halfway between that cell's
 *     centroid and its own. Nothing in that cell is nearer than this. The first is 0.
 * @param distance the Euclidean distance from the point to the centroid of its own cell
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Probes(int[] cells, float[] walls, float distance) implements Serializable {}
