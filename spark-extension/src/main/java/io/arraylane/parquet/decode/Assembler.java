package io.arraylane.parquet.decode;

import io.arraylane.vector.Buffer;
import io.arraylane.vector.SequenceVector;
import java.io.IOException;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * Turns pages into lists. A page is a sequence of entries, each with a repetition level that is 0
 * where a row starts, and a definition level.
 */
abstract class Assembler {
  final ListLayout layout;
  final ElementBuffer elements;
  private final PageReader pages;
  private final Buffer levelBuffer = new Buffer();
  Page page;
  int entriesLeft;

  /** For each NULL row of the last batch, its definition level. */
  byte[] nullLevels;

  Assembler(ListLayout layout, PageReader pages) {
    this.layout = layout;
    this.pages = pages;
    elements = new ElementBuffer(layout);
  }

  /**
   * The next whole rows: {@code maxRows}, unless the chunk ends or {@code maxElements} are reached
   * first. Valid until the next call.
   */
  final SequenceVector read(int maxRows, int maxElements) throws IOException {
    nullLevels = levelBuffer.bytes(maxRows);
    elements.clear();
    return assemble(maxRows, maxElements);
  }

  abstract SequenceVector assemble(int maxRows, int maxElements) throws IOException;

  /** To be called when the page reader has been moved. */
  void dropPage() {
    entriesLeft = 0;
  }

  /** For flat lists, on a page that begins within a row and in which another starts. */
  final void skipRestOfRow() throws IOException {
    if (hasEntries()) {
      int entries = page.repetitions().skipWhile(1, entriesLeft);
      int values = 0;
      for (int entry = 0; entry < entries; entry++) {
        values += nextDefinition() == layout.valueLevel() ? 1 : 0;
      }
      elements.clear();
      elements.fill(values, page.values());
      entriesLeft -= entries;
    }
  }

  /** After a {@link #read}, whether the column chunk goes on. */
  final boolean hasMoreRows() {
    return entriesLeft > 0;
  }

  /** A row may go on in the next page, so only the start of another row ends it. */
  final boolean hasEntries() throws IOException {
    if (entriesLeft == 0) {
      page = pages.next();
      entriesLeft = page == null ? 0 : page.entries();
    }
    return entriesLeft > 0;
  }

  final int nextDefinition() {
    int level = page.definitions().next();
    if (level > layout.valueLevel()) {
      throw new ParquetDecodingException("a definition level is " + level);
    }
    return level;
  }
}
