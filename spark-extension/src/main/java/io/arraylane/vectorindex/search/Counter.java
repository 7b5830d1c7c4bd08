package io.arraylane.vectorindex.search;

/** The metrics of an index search. */
enum Counter {
  ROWS("numOutputRows", "number of output rows"),
  CELLS("cellsRead", "cells read"),
  BYTES("indexBytesRead", "index bytes read"),
  PAIRS("codesScored", "codes scored"),
  CANDIDATES("candidates", "candidates fetched"),
  DIRECT_FILES("filesSearchedDirectly", "files searched directly"),
  DIRECT_ROWS("leftRowsSearchedDirectly", "left rows searched directly");

  final String key;
  final String label;

  Counter(String key, String label) {
    this.key = key;
    this.label = label;
  }
}
