package io.arraylane.search;

import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * Finds the near pairs of a group by looking up each row in a {@link KdTree} of the other side. In
 * a few dimensions that skips nearly all pairs. In many it skips none, and tiles are far quicker,
 * so a few trial queries decide.
 *
 * <p>The tree's distances are in double, and all but exact. So the margins cover only the errors of
 * the user's own score. They are relative for a distance, and absolute for a cosine.
 */
final class TreeScan<T> {
  private static final int MAX_SIZE = 32;

  // With fewer rows on either side, tiles are done before a tree has repaid its building.
  private static final int MIN_ROWS = 512;

  private static final int TRIAL_QUERIES = 32;

  private final ScoreBound bound;
  private final Ranking ranking;
  private final boolean hasTerms;
  private final SearchStats stats;
  private final int minRows;
  private final double[] query;
  private final double closenessAtZero;
  private final double relativeMargin;
  private final double absoluteMargin;
  private final KdTree.Visitor offer = this::offer;

  // After each failed trial, twice as many groups go untried.
  private long groupsToSkip;
  private long backoff;

  // The pass in hand, and the one in the other direction, which is null unless it is still due.
  private Pass<T> pass;
  private Pass<T> nextPass;
  private int nextQuery;
  private int row;
  private float cutoff;

  /** The rows of one side. Those without a bound are not in the tree, and meet every query. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Indexed(KdTree tree, int[] unbounded, int[] all) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Pass<T>(Refiner<T> refiner, int[] queries, Indexed others) {}

  /** Whether a search with this bound may ever use a tree. */
  static boolean suits(ScoreBound bound) {
    return !bound.isProduct() && bound.sign() > 0 && bound.size() <= MAX_SIZE;
  }

  TreeScan(ScoreBound bound, Goal goal, SearchStats stats, boolean isEager) {
    minRows = isEager ? 1 : MIN_ROWS;
    this.bound = bound;
    this.stats = stats;
    ranking = goal.ranking();
    hasTerms = goal.formula().hasTerms();
    query = new double[bound.size()];
    closenessAtZero = bound.isAngle() ? 1 : 0;
    // The constant covers the rounding of the score, and of the bounds, to FLOAT.
    relativeMargin = 2 * bound.scoreError() + 1e-6;
    absoluteMargin = bound.isAngle() ? relativeMargin : ScoreBound.SMALLEST_SQUARE;
  }

  /** Starts on a group, or returns false if tiles would be quicker. */
  boolean start(Directions<T> directions, int[] lefts, int[] rights) {
    if (Math.min(lefts.length, rights.length) < minRows || groupsToSkip-- > 0) {
      return false;
    }
    if (hasTerms) {
      directions.rights().measureTerms(rights, rights.length);
    }
    Indexed indexed = index(directions.rights().embeddings(), rights);
    if (!isWorthIt(directions, lefts, indexed)) {
      groupsToSkip = backoff;
      backoff = 2 * backoff + 1;
      return false;
    }
    backoff = 0;
    nextQuery = 0;
    if (directions.isSymmetric() && !directions.isOneBlock()) {
      Indexed indexedLefts = index(directions.lefts().embeddings(), lefts);
      pass = new Pass<>(directions.forward(), indexedLefts.all(), indexed);
      nextPass = new Pass<>(directions.backward(), indexed.all(), indexedLefts);
    } else {
      int[] queries = directions.isOneBlock() ? indexed.all() : lefts;
      pass = new Pass<>(directions.forward(), queries, indexed);
      nextPass = null;
    }
    return true;
  }

  private Indexed index(EmbeddingBlock block, int[] rows) {
    int size = query.length;
    double[] points = new double[rows.length * size];

    // The rows in the tree come first, and the others fill the array from its end.
    int[] all = new int[rows.length];
    int count = 0;
    int end = rows.length;
    for (int each : rows) {
      if (bound.read(block, each, query)) {
        System.arraycopy(query, 0, points, count * size, size);
        all[count++] = each;
      } else {
        all[--end] = each;
      }
    }
    int[] unbounded =
        Arrays.stream(all, count, all.length)
            .filter(each -> !bound.isDropped(block, each))
            .toArray();
    return new Indexed(new KdTree(points, all, count, size), unbounded, all);
  }

  private boolean isWorthIt(Directions<T> directions, int[] lefts, Indexed rights) {
    // The nanoseconds that a pair takes. A tile serves both directions, and a tree only one.
    double inTile = (0.5 + query.length / 48.0) / (directions.isSymmetric() ? 2 : 1);
    double inTree = 3 + query.length;
    // Tiles too must look closely at about as many pairs as a row keeps, and several times more.
    double allowed =
        TRIAL_QUERIES * (rights.all().length * inTile / inTree + 8.0 * (ranking.k() + 4));
    long compared = 0;
    for (int trial = 0; trial < TRIAL_QUERIES && compared <= allowed; trial++) {
      int left = lefts[(int) ((long) trial * lefts.length / TRIAL_QUERIES)];
      compared += tryQuery(directions.forward(), left, rights.tree());
    }
    return compared <= allowed;
  }

  /** Counts the points that a query would be compared with, and keeps no match. */
  private int tryQuery(Refiner<T> refiner, int left, KdTree tree) {
    if (!bound.read(refiner.own().embeddings(), left, query)) {
      return 0;
    }
    double first = squaredRadius(refiner.cutoff(left));
    PriorityQueue<Double> nearest = new PriorityQueue<>(Comparator.reverseOrder());
    return tree.search(
        query,
        first,
        (other, square) -> {
          if (ranking.ranks() && refiner.admits(left, other)) {
            nearest.add(square);
          }
          // One more than k, since the conditions often reject the nearest, which is the row
          // itself.
          if (nearest.size() > ranking.k() + 1) {
            nearest.remove();
          }
          return nearest.size() > ranking.k() ? nearest.element() : first;
        });
  }

  /** Looks up one row. False if the group is done. */
  boolean step() {
    if (nextQuery == pass.queries().length) {
      pass = nextPass;
      nextPass = null;
      nextQuery = 0;
      if (pass == null) {
        return false;
      }
    }
    Refiner<T> refiner = pass.refiner();
    EmbeddingBlock block = refiner.own().embeddings();
    row = pass.queries()[nextQuery++];
    int[] remaining = pass.others().unbounded();
    if (bound.read(block, row, query)) {
      cutoff = refiner.cutoff(row);
      stats.pairs += pass.others().tree().search(query, squaredRadius(cutoff), offer);
    } else if (!bound.isDropped(block, row)) {
      remaining = pass.others().all();
    }
    stats.pairs += remaining.length;
    for (int other : remaining) {
      refiner.offer(row, other);
    }
    return true;
  }

  private double offer(int other, double square) {
    double closeness = closenessAtZero - square / 2;
    double margin = absoluteMargin + relativeMargin * square / 2;
    cutoff =
        pass.refiner()
            .offer(row, other, (float) (closeness - margin), (float) (closeness + margin), cutoff);
    return squaredRadius(cutoff);
  }

  /** How far a point may be for its upper bound to reach this closeness. */
  private double squaredRadius(float closeness) {
    return 2 * (closenessAtZero + absoluteMargin - closeness) / (1 - relativeMargin);
  }
}
