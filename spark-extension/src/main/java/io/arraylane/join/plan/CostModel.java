package io.arraylane.join.plan;

import io.arraylane.search.TopK;
import io.arraylane.shuffle.Cluster;

/**
 * The memory, bytes and time of a join's parts. Times are for one core of a recent server, and need
 * be right only within a factor of two or three.
 */
public record CostModel(Cluster cluster, JoinShape shape, SideSize left, SideSize right) {
  /** What the objects of one row take in a block, beyond their contents. */
  public static final int ROW_OVERHEAD = 160;

  /** What a key of its own adds to that. */
  public static final int KEY_OVERHEAD = 200;

  private static final double MULTIPLICATIONS_PER_SECOND = 5e10;
  // A pair costs as much as so many more elements would.
  private static final int PAIR_OVERHEAD = 16;
  private static final double SHUFFLE_BYTES_PER_SECOND = 5e8;
  private static final double SECONDS_PER_ROW = 1e-6;
  // To find a match, which pushes out worse ones, and to write and merge it.
  private static final double SECONDS_PER_MATCH = 1.5e-6;
  private static final double SECONDS_PER_TASK = 0.03;
  // Compressed, with a narrow payload.
  private static final int MATCH_BYTES = 14;
  private static final int MATCH_LIST_BYTES = 24;

  /** What a left row takes in a task, with its image for the tile kernel and its best matches. */
  public double leftRowMemory() {
    return left.payloadBytes()
        + ROW_OVERHEAD
        + (shape.isKeyed() ? KEY_OVERHEAD : 0)
        + (double) left.size() * (shape.elementBytes() + Float.BYTES)
        + (double) TopK.bytesPerRow(shape.ranking(), right.rows());
  }

  /** What a right row takes, which is only scored against. */
  public double rightRowMemory() {
    return right.payloadBytes() + ROW_OVERHEAD + (double) right.size() * shape.elementBytes();
  }

  double pairSeconds(double pairs) {
    return pairs
        * (Math.max(left.size(), right.size()) + PAIR_OVERHEAD)
        / MULTIPLICATIONS_PER_SECOND;
  }

  /** To write so many rows to the shuffle, or to read them into a block. */
  double rowSeconds(SideSize side, double rows) {
    return rows * (SECONDS_PER_ROW + side.rowBytes() / SHUFFLE_BYTES_PER_SECOND);
  }

  /** To shuffle so many copies of each side's rows, load them, and search for the left ones. */
  public double copySeconds(double lefts, double rights) {
    double seconds =
        4 * (rowSeconds(left, lefts) + (shape.isSelf() ? 0 : rowSeconds(right, rights)))
            + matchSeconds(lefts, (double) right.rows());
    return Math.min(1, cluster.scale()) * seconds;
  }

  /** For so many searches, each of one left row among so many right rows. */
  double matchSeconds(double searches, double rightRows) {
    return searches * matches(rightRows) * SECONDS_PER_MATCH;
  }

  /** What those searches send to a merge. */
  double matchBytes(double searches, double rightRows) {
    return searches * (MATCH_LIST_BYTES + matches(rightRows) * MATCH_BYTES);
  }

  /** A search of so many copies of left rows, each of which sends its matches to a merge. */
  public JoinCost withMerge(JoinCost search, double copies) {
    double bytes = matchBytes(copies, (double) right.rows());
    return search.plus(new JoinCost(0, bytes, bytes, 0, 0, 0, 0));
  }

  /** Under a threshold the count is unknown, and taken to be small. */
  private double matches(double rightRows) {
    return Math.min(Math.max(1, shape.ranking().k()), rightRows);
  }

  double taskOverhead() {
    return SECONDS_PER_TASK * cluster.scale();
  }

  /** To store these sides, or the one of a self-join. */
  JoinCost storing() {
    return shape.isSelf() ? storing(left) : storing(left).plus(storing(right));
  }

  JoinCost storing(SideSize side) {
    return new JoinCost(0, side.bytes(), 0, 0, 0, 0, rowSeconds(side, (double) side.rows()));
  }

  /** A merge fetches wide left payloads, and a later stage wide right ones. */
  JoinCost fetchingPayloads(boolean isMerged) {
    JoinCost cost = isMerged && !left.hasNarrowPayload() ? fetching(left, 0) : JoinCost.NONE;
    double winners = (double) left.rows() * matches((double) right.rows());
    return !shape.showsRight() || carriesRight(isMerged)
        ? cost
        : cost.plus(fetching(right, winners * (MATCH_BYTES + left.payloadBytes())));
  }

  private JoinCost fetching(SideSize side, double pairBytes) {
    double bytes = (double) side.rows() * side.payloadBytes() + pairBytes;
    return new JoinCost(
        0, bytes, bytes + side.bytes(), 0, 0, 0, 2 * rowSeconds(side, (double) side.rows()));
  }

  /** Whether a match should hold its right payload from the start. */
  public boolean carriesRight(boolean isMerged) {
    boolean allFit =
        (double) right.rows() * right.payloadBytes() <= (double) cluster.blockBytes() / 2;
    return right.hasNarrowPayload() || (!isMerged && (!shape.ranking().isLimited() || allFit));
  }
}
