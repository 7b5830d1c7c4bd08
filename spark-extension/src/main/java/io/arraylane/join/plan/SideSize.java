package io.arraylane.join.plan;

/**
 * The measured size of one side of a join.
 *
 * @param size the mean number of elements in an embedding
 * @param rowBytes the mean size of a stored row, which includes its embedding and its payload
 * @param payloadBytes the mean size of the columns that the join's conditions and output need
 * @param partitions how many map tasks stored it
 */
public record SideSize(
    long rows, int size, double rowBytes, double payloadBytes, int buckets, int partitions) {
  /** A payload of at most this size costs less to send with each match than to fetch later. */
  public static final int NARROW_BYTES = 64;

  public double bytes() {
    return (double) rows * rowBytes;
  }

  public boolean hasNarrowPayload() {
    return payloadBytes <= NARROW_BYTES;
  }
}
