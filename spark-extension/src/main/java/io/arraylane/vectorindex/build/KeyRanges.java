package io.arraylane.vectorindex.build;

import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Which keys each part of an index holds: first the parts of cells, and then those of files' notes.
 *
 * @param starts the first key of each part, and then the number of keys
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record KeyRanges(int cells, int[] starts) implements Serializable {
  private static final int FILES_PER_PART = 256;

  static KeyRanges of(int cells, int files, int wantedCellParts) {
    int cellParts = Math.min(cells, wantedCellParts);
    return new KeyRanges(
        cells,
        Stream.of(
                IntStream.range(0, cellParts).map(part -> (int) ((long) cells * part / cellParts)),
                IntStream.iterate(cells, key -> key < cells + files, key -> key + FILES_PER_PART),
                IntStream.of(cells + files))
            .flatMapToInt(keys -> keys)
            .toArray());
  }

  int parts() {
    return starts.length - 1;
  }

  int partOf(int key) {
    int found = Arrays.binarySearch(starts, key);
    return found >= 0 ? found : -found - 2;
  }
}
