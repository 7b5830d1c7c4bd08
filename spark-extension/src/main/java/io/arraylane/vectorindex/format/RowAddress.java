package io.arraylane.vectorindex.format;

/** A row as one number: that of its file, and its position there, which deletes never change. */
public final class RowAddress {
  /** Rows beyond this position get no codes, and are searched directly. */
  public static final long MAX_INDEXED_POSITION = Integer.MAX_VALUE;

  private static final int POSITION_BITS = 36;

  private RowAddress() {}

  public static long of(int file, long position) {
    return (long) file << POSITION_BITS | position;
  }

  public static int file(long address) {
    return (int) (address >>> POSITION_BITS);
  }

  public static long position(long address) {
    return address & ((1L << POSITION_BITS) - 1);
  }
}
