package io.arraylane.search;

/**
 * A k-d tree of points. Each node has the bounding box of its points, and splits them in half along
 * the box's longest side. Node i has the children 2i and 2i + 1, and the root is 1.
 */
final class KdTree {
  private static final int LEAF_POINTS = 12;

  /** Takes the points near a query. */
  interface Visitor {
    /** Returns the new squared radius of the search. NaN ends it. */
    double visit(int row, double squaredDistance);
  }

  private final int size;
  private final int count;
  private final double[] points;
  private final int[] rows;

  // For each node, the least and the greatest of each coordinate, in turn.
  private final double[] boxes;

  // The search in hand.
  private double[] query;
  private double squaredRadius;
  private Visitor visitor;
  private int compared;

  /**
   * Keeps both arrays, and reorders them so that near points are mostly together. Point i starts at
   * {@code i * size}, and is finite.
   */
  KdTree(double[] points, int[] rows, int count, int size) {
    this.points = points;
    this.rows = rows;
    this.count = count;
    this.size = size;
    int nodes = 2;
    for (int most = count; most > LEAF_POINTS; most = (most + 1) / 2) {
      nodes *= 2;
    }
    boxes = new double[nodes * 2 * size];
    build(1, 0, count);
  }

  private void build(int node, int from, int to) {
    int box = node * 2 * size;
    int longest = 0;
    for (int axis = 0; axis < size; axis++) {
      double low = Double.POSITIVE_INFINITY;
      double high = Double.NEGATIVE_INFINITY;
      for (int at = from; at < to; at++) {
        double value = points[at * size + axis];
        low = value < low ? value : low;
        high = value > high ? value : high;
      }
      boxes[box + 2 * axis] = low;
      boxes[box + 2 * axis + 1] = high;
      longest =
          high - low > boxes[box + 2 * longest + 1] - boxes[box + 2 * longest] ? axis : longest;
    }
    if (to - from > LEAF_POINTS) {
      int middle = (from + to) >>> 1;
      select(from, to - 1, middle, longest);
      build(2 * node, from, middle);
      build(2 * node + 1, middle, to);
    }
  }

  /** Quickselect: no point before {@code nth} ends up further along the axis than one after it. */
  private void select(int first, int last, int nth, int axis) {
    while (first < last) {
      int random = Hashing.part((long) first << Integer.SIZE | last, last - first + 1);
      double pivot = points[(first + random) * size + axis];
      int low = first;
      int high = last;
      while (low <= high) {
        while (points[low * size + axis] < pivot) {
          low++;
        }
        while (points[high * size + axis] > pivot) {
          high--;
        }
        if (low <= high) {
          swap(low++, high--);
        }
      }
      first = high < nth ? low : first;
      last = nth < low ? high : last;
    }
  }

  private void swap(int a, int b) {
    int row = rows[a];
    rows[a] = rows[b];
    rows[b] = row;
    for (int i = 0; i < size; i++) {
      double value = points[a * size + i];
      points[a * size + i] = points[b * size + i];
      points[b * size + i] = value;
    }
  }

  /**
   * Visits the points within a radius, which the visitor may shrink. Nearer boxes come first.
   *
   * @return with how many points the query was compared
   */
  int search(double[] point, double firstSquaredRadius, Visitor receiver) {
    query = point;
    squaredRadius = firstSquaredRadius;
    visitor = receiver;
    compared = 0;
    search(1, 0, count, squaredDistanceToBox(1));
    return compared;
  }

  private void search(int node, int from, int to, double squaredGap) {
    if (!(squaredGap <= squaredRadius)) {
      return;
    } else if (to - from <= LEAF_POINTS) {
      searchLeaf(from, to);
      return;
    }
    int middle = (from + to) >>> 1;
    double first = squaredDistanceToBox(2 * node);
    double second = squaredDistanceToBox(2 * node + 1);
    if (first <= second) {
      search(2 * node, from, middle, first);
      search(2 * node + 1, middle, to, second);
    } else {
      search(2 * node + 1, middle, to, second);
      search(2 * node, from, middle, first);
    }
  }

  private void searchLeaf(int from, int to) {
    compared += to - from;
    for (int at = from; at < to; at++) {
      double square = 0;
      for (int i = 0; i < size; i++) {
        double difference = query[i] - points[at * size + i];
        square += difference * difference;
      }
      if (square <= squaredRadius) {
        squaredRadius = visitor.visit(rows[at], square);
      }
    }
  }

  private double squaredDistanceToBox(int node) {
    double square = 0;
    for (int i = 0, at = node * 2 * size; i < size; i++, at += 2) {
      double below = boxes[at] - query[i];
      double above = query[i] - boxes[at + 1];
      // x + |x| is twice x if that is positive, and else 0. A branch here would be unpredictable.
      double twiceGap = (below + Math.abs(below)) + (above + Math.abs(above));
      square += twiceGap * twiceGap;
    }
    return square / 4;
  }
}
