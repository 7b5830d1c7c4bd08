package io.arraylane.vectorindex.search;

import io.arraylane.parquet.decode.WantedRows;
import io.arraylane.vectorindex.format.FileNotes;
import io.arraylane.vectorindex.format.Model;
import java.io.Serializable;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Which rows of each file a direct search reads. It is asked in a task. */
interface DirectRows extends Serializable {
  WantedRows in(int file);

  /** Those that the index could have proposed. */
  static DirectRows seen(Model.Location index) {
    return file -> {
      FileNotes notes = index.notes(file);
      return WantedRows.only(notes.seen, notes.pages);
    };
  }

  /** Those that it could not: all of a file that it does not cover, and the rest of the others. */
  static DirectRows unseen(Model.Location index, int coveredFiles) {
    return file -> {
      FileNotes notes = file < coveredFiles ? index.notes(file) : new FileNotes();
      return WantedRows.except(notes.seen, notes.pages);
    };
  }

  /** Those that pass the filters, or all of a file for which that is not known. */
  static DirectRows visible(Model.Location index, int coveredFiles, VisibleRows visible) {
    RoaringBitmap[][] once = {null};
    return file -> {
      once[0] = once[0] == null ? visible.read(coveredFiles) : once[0];
      RoaringBitmap positions = file < coveredFiles ? once[0][file] : null;
      return positions == null || positions.contains(-1)
          ? WantedRows.all()
          : WantedRows.only(positions, positions.isEmpty() ? List.of() : index.notes(file).pages);
    };
  }
}
