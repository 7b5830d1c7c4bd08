package io.arraylane.eval;

/** How many rows to take at a time: fewer after an {@link OversizedBatch}, then slowly more. */
public final class Stride {
  private static final int SUCCESSES_BEFORE_GROWTH = 64;

  private final int most;
  private int rows;
  private int successes;

  public Stride(int most) {
    this.most = most;
    rows = most;
  }

  public int rows() {
    return rows;
  }

  /** {@code attempted} rows ended in an {@link OversizedBatch}. */
  public void wasTooMany(int attempted) {
    rows = Math.max(1, attempted / 2);
    successes = 0;
  }

  public void succeeded() {
    if (rows < most && ++successes == SUCCESSES_BEFORE_GROWTH) {
      rows = (int) Math.min(most, 2L * rows);
      successes = 0;
    }
  }
}
