package io.arraylane.search;

/**
 * Where the pairs of two blocks go.
 *
 * @param forward finds the matches of the left rows
 * @param backward finds those of the right rows in a symmetric search, and is null otherwise. It is
 *     the same object as {@code forward} if a block is searched against itself
 */
record Directions<T>(Refiner<T> forward, Refiner<T> backward) {
  Side<T> lefts() {
    return forward.own();
  }

  Side<T> rights() {
    return forward.others();
  }

  boolean isSymmetric() {
    return backward != null;
  }

  @SuppressWarnings("ReferenceEquality")
  boolean isOneBlock() {
    return backward == forward;
  }

  /** Whether the pair must be offered to its right row too. A row meets itself only once. */
  boolean goesBack(int left, int right) {
    return isSymmetric() && (left != right || !isOneBlock());
  }

  void offer(int left, int right) {
    forward.offer(left, right);
    if (goesBack(left, right)) {
      backward.offer(right, left);
    }
  }

  void flush() {
    forward.flush();
    if (isSymmetric()) {
      backward.flush();
    }
  }
}
