package io.arraylane.vector;

/** Chosen rows of a vector: a range, or a list of positions that it borrows. */
public final class Selection {
  private final int[] positions;
  private final int from;
  private final int count;

  private Selection(int[] positions, int from, int count) {
    this.positions = positions;
    this.from = from;
    this.count = count;
  }

  public static Selection range(int from, int count) {
    return new Selection(null, from, count);
  }

  public static Selection of(int[] positions, int count) {
    return new Selection(positions, 0, count);
  }

  public boolean isRange() {
    return positions == null;
  }

  public int count() {
    return count;
  }

  public int position(int index) {
    return positions == null ? from + index : positions[from + index];
  }

  public Selection slice(int start, int length) {
    return new Selection(positions, from + start, length);
  }
}
