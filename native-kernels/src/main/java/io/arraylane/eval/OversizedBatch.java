package io.arraylane.eval;

import io.arraylane.vector.Scratch;

/**
 * Asks the caller to try again with fewer rows. How much an expression produces is known only by
 * running it, and only the caller can split its rows. One row is never refused.
 */
public final class OversizedBatch extends RuntimeException {
  private static final long serialVersionUID = 1L;

  // A megabyte of floats, which the next function still finds in cache.
  private static final int MAX_ELEMENTS = 1 << 18;

  private OversizedBatch() {
    super(null, null, false, false);
  }

  /** Call while building a result of {@code rows} lists that has reached {@code elements}. */
  public static void check(int rows, long elements) {
    if (elements > MAX_ELEMENTS && rows > 1) {
      throw new OversizedBatch();
    }
  }

  /** Call while gathering several results for {@code rows} rows, which now take {@code bytes}. */
  public static void checkBudget(int rows, long bytes) {
    if (bytes > Scratch.BUDGET && rows > 1) {
      throw new OversizedBatch();
    }
  }
}
