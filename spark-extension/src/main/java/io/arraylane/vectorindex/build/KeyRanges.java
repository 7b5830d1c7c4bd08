package io.arraylane.vectorindex.build;

import java.io.Serializable;

/**
 * Which keys each part of a segment holds: first the parts of cells, and then those of the notes on
 * the files from {@code firstFile} up to {@code endFile}.
 */
record KeyRanges(int cells, int cellParts, int firstFile, int endFile) implements Serializable {
  private static final int FILES_PER_PART = 256;

  KeyRanges {
    cellParts = Math.min(cells, cellParts);
  }

  int parts() {
    return cellParts + (endFile - firstFile + FILES_PER_PART - 1) / FILES_PER_PART;
  }

  int start(int part) {
    return part < cellParts
        ? (int) (((long) cells * part + cellParts - 1) / cellParts)
        : cells + firstFile + (part - cellParts) * FILES_PER_PART;
  }

  int end(int part) {
    return part == cellParts - 1 ? cells : Math.min(start(part + 1), cells + endFile);
  }

  int partOf(int key) {
    return key < cells
        ? (int) ((long) key * cellParts / cells)
        : cellParts + (key - cells - firstFile) / FILES_PER_PART;
  }
}
