package io.arraylane.parquet.io;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The bytes of a file from {@code start} up to, but without, {@code end}. */
public record ByteRange(long start, long end) {
  public long length() {
    return end - start;
  }

  /** The same bytes in the order of the file, with ranges that touch made one. */
  static List<ByteRange> merge(List<ByteRange> ranges) {
    List<ByteRange> merged = new ArrayList<>();
    for (ByteRange next : ranges.stream().sorted(Comparator.comparing(ByteRange::start)).toList()) {
      ByteRange last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
      if (last != null && next.start <= last.end) {
        merged.set(merged.size() - 1, new ByteRange(last.start, Math.max(last.end, next.end)));
      } else if (next.length() > 0) {
        merged.add(next);
      }
    }
    return merged;
  }
}
