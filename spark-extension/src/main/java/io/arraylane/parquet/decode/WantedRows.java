package io.arraylane.parquet.decode;

import java.util.List;
import java.util.function.Supplier;
import org.roaringbitmap.RoaringBitmap;

/**
 * Which rows of a file a task needs, by their positions. It reaches our reader through the thread,
 * past Spark's operators, and lets it skip the pages of lists. Any other reader ignores it, so the
 * task must still drop the rows that it does not need.
 */
public final class WantedRows {
  private static final WantedRows ALL = except(new RoaringBitmap(), List.of());
  private static final ThreadLocal<WantedRows> CURRENT = new ThreadLocal<>();

  private final RoaringBitmap positions;
  private final boolean isComplement;
  private final List<ChunkPages> pages;
  private final boolean notesPages;

  private WantedRows(
      RoaringBitmap positions, boolean isComplement, List<ChunkPages> pages, boolean notesPages) {
    this.positions = positions;
    this.isComplement = isComplement;
    this.pages = pages;
    this.notesPages = notesPages;
  }

  public static WantedRows all() {
    return ALL;
  }

  /** The reader adds to {@code found} the pages of each chunk that has no offset index. */
  public static WantedRows allNoting(List<ChunkPages> found) {
    return new WantedRows(new RoaringBitmap(), true, found, true);
  }

  /** {@code pages} are what an earlier read has noted. */
  public static WantedRows only(RoaringBitmap positions, List<ChunkPages> pages) {
    return new WantedRows(positions, false, pages, false);
  }

  public static WantedRows except(RoaringBitmap positions, List<ChunkPages> pages) {
    return new WantedRows(positions, true, pages, false);
  }

  static WantedRows current() {
    WantedRows wanted = CURRENT.get();
    return wanted == null ? ALL : wanted;
  }

  /** It holds for the files that {@code opening} opens. */
  public <T> T during(Supplier<T> opening) {
    CURRENT.set(this);
    try {
      return opening.get();
    } finally {
      CURRENT.remove();
    }
  }

  public boolean isAll() {
    return isComplement && positions.isEmpty();
  }

  public boolean isNone() {
    return !isComplement && positions.isEmpty();
  }

  public boolean contains(long position) {
    return isComplement != (position <= Integer.MAX_VALUE && positions.contains((int) position));
  }

  /** The first from this position on, or {@link Long#MAX_VALUE}. */
  public long next(long position) {
    if (position > Integer.MAX_VALUE) {
      return isComplement ? position : Long.MAX_VALUE;
    } else if (isComplement) {
      return contains(position) ? position : positions.nextAbsentValue((int) position);
    }
    long next = positions.nextValue((int) position);
    return next < 0 ? Long.MAX_VALUE : next;
  }

  boolean notesPages() {
    return notesPages;
  }

  List<ChunkPages> pages() {
    return pages;
  }
}
