package io.arraylane.parquet.decode;

import io.arraylane.vector.Buffer;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * Turns pages into lists. A page is a sequence of entries, each with a repetition level that is 0
 * where a row starts, and a definition level. Both are walked a run at a time, so the work grows
 * with the rows and the NULLs, and values move in bulk.
 */
final class ListAssembler {
  private static final int MAX_ELEMENTS = Integer.MAX_VALUE / Long.BYTES - Long.BYTES;

  private final ListLayout layout;
  private final PageReader pages;
  private final ElementBuffer elements;
  private final Buffer offsetBuffer = new Buffer();
  private final Buffer stateBuffer = new Buffer();

  private Page page;
  private int entriesLeft;

  // The batch being assembled.
  private int[] offsets;
  private byte[] rowStates;
  private int rows;
  private boolean lastRowIsHollow;

  ListAssembler(ListLayout layout, PageReader pages) {
    this.layout = layout;
    this.pages = pages;
    elements = new ElementBuffer(layout);
  }

  /** To be called when the page reader has been moved. */
  void dropPage() {
    entriesLeft = 0;
  }

  /** After a {@link #read}, whether the column chunk goes on. */
  boolean hasMoreRows() {
    return entriesLeft > 0;
  }

  /**
   * The next whole rows: {@code maxRows}, unless the chunk ends or {@code maxElements} are reached
   * first. Valid until the next call.
   */
  SequenceVector read(int maxRows, int maxElements) throws IOException {
    offsets = offsetBuffer.ints(maxRows + 1);
    rowStates = null;
    rows = 0;
    elements.clear();
    // A row may go on in the next page, so only the start of another row ends it.
    while (entriesLeft > 0 || nextPage()) {
      int firstNew = rows;
      Runs repetitions = page.repetitions();
      int entries =
          repetitions.findZeros(
              offsets, rows, maxRows, entriesLeft, maxElements - elements.count());
      rows = repetitions.zerosEnd();
      if (firstNew == 0 && (rows == 0 || offsets[0] != 0)) {
        throw new ParquetDecodingException("a page continues a row that never began");
      }
      define(firstNew, entries);
      entriesLeft -= entries;
      if (entriesLeft > 0) {
        break;
      }
    }
    offsets[rows] = elements.count();
    FlatVector values = elements.vector();
    if (rowStates == null && areEqualSized()) {
      return new FixedSizeListVector(values, offsets[1], rows, Validity.ALL_VALID);
    }
    return new ListVector(
        values, offsets, 0, rows, rowStates == null ? Validity.ALL_VALID : Validity.of(rowStates));
  }

  private boolean nextPage() throws IOException {
    page = pages.next();
    entriesLeft = page == null ? 0 : page.entries();
    return page != null;
  }

  /**
   * Applies the definition levels of the next entries, and reads their values. The offsets from
   * {@code row} on arrive as positions among those entries, and leave as positions among elements.
   */
  private void define(int row, int entries) {
    Runs definitions = page.definitions();
    // An entry's element is at its position plus this.
    int shift = elements.count();
    int entry = 0;
    while (entry < entries) {
      int from = entry;
      entry += definitions.skipWhile(layout.valueLevel(), entries - entry);
      int level = entry == entries ? layout.valueLevel() : definitions.next();
      if (level > layout.valueLevel()) {
        throw new ParquetDecodingException("a definition level is " + level);
      }
      if (entry < entries && level > layout.emptyLevel()) {
        elements.markNull(checked(entry++, shift));
      }
      if (entry > from) {
        if (lastRowIsHollow && (row == rows || offsets[row] != from)) {
          throw new ParquetDecodingException("a NULL or empty row has elements");
        }
        lastRowIsHollow = false;
        for (; row < rows && offsets[row] < entry; row++) {
          offsets[row] += shift;
        }
      }
      if (level <= layout.emptyLevel()) {
        if (row < rows && offsets[row] == entry) {
          if (level < layout.emptyLevel()) {
            markNull(row);
          }
          offsets[row++] += shift;
          lastRowIsHollow = true;
        } else if (!lastRowIsHollow) {
          // Further entries of a hollow row are harmless: DuckDB writes N for a NULL array.
          throw new ParquetDecodingException("a row with elements is also NULL or empty");
        }
        shift--;
        entry++;
      }
    }
    elements.fill(checked(entries, shift), page.values());
  }

  private static int checked(int entry, int shift) {
    if ((long) entry + shift > MAX_ELEMENTS) {
      throw new ParquetDecodingException("a row has over %d elements".formatted(MAX_ELEMENTS));
    }
    return entry + shift;
  }

  private void markNull(int row) {
    if (rowStates == null) {
      rowStates = stateBuffer.bytes(offsets.length);
      Arrays.fill(rowStates, Validity.VALID);
    }
    rowStates[row] = Validity.NULL;
  }

  private boolean areEqualSized() {
    if (rows == 0 || offsets[1] == 0 || (long) rows * offsets[1] != offsets[rows]) {
      return false;
    }
    int width = offsets[1];
    int difference = 0;
    for (int row = 0; row < rows; row++) {
      difference |= offsets[row] ^ (row * width);
    }
    return difference == 0;
  }
}
