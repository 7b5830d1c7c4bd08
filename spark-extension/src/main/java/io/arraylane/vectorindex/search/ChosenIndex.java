package io.arraylane.vectorindex.search;

import io.arraylane.vectorindex.format.Generation;
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.table.IndexableTable;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.expressions.Attribute;

/**
 * The index that a plan searches, and the table that it covers. Its contents stay on the driver. It
 * is no record, since plans would then print and compare all the manifest's files.
 */
final class ChosenIndex implements Serializable {
  private static final long serialVersionUID = 1L;

  final transient IndexableTable table;
  final transient IndexFolder folder;
  final transient Manifest manifest;
  final transient Attribute column;

  /** Whether the scan of positions applies filters, and not only deletes. */
  final boolean hasFilters;

  private final Generation generation;

  ChosenIndex(
      IndexableTable table,
      IndexFolder folder,
      Manifest manifest,
      Attribute column,
      boolean hasFilters) {
    this.table = table;
    this.folder = folder;
    this.manifest = manifest;
    this.column = column;
    this.hasFilters = hasFilters;
    generation = manifest.generation();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ChosenIndex that && generation.equals(that.generation);
  }

  @Override
  public int hashCode() {
    return generation.hashCode();
  }

  @Override
  public String toString() {
    return "index " + generation.index();
  }
}
