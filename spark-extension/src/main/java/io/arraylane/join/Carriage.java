package io.arraylane.join;

/** How a right payload reaches the pairs that win. */
enum Carriage {
  /** The output has none. */
  NONE,
  /** It goes with each pair, since it is hardly larger than a number, or is at hand anyway. */
  WITH_PAIR,
  /** Pairs have its number, and the winners fetch it from the stored side. */
  FROM_SHELF,
  /** Likewise, but the side is not stored, so the search sends it ahead, once. */
  SENT_AHEAD;

  /** Up to here a payload is worth no second trip. */
  static final int NARROW_BYTES = 128;

  boolean isHeldBySearch() {
    return this == WITH_PAIR || this == SENT_AHEAD;
  }
}
