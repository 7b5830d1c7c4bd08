package io.arraylane.parquet.decode;

/** A data page, decompressed: cursors over its levels and over the values that are not NULL. */
record Page(int entries, Runs repetitions, Runs definitions, PageValues values) {}
