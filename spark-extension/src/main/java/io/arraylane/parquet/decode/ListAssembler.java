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
 * Assembles flat lists. Both kinds of level are walked a run at a time, so the work grows with the
 * rows and the NULLs, and values move in bulk.
 */
final class ListAssembler extends Assembler {
  private final int emptyLevel;
  private final Buffer offsetBuffer = new Buffer();
  private final Buffer stateBuffer = new Buffer();

  // The batch being assembled.
  private int[] offsets;
  private byte[] rowStates;
  private int rows;
  private boolean lastRowIsHollow;

  ListAssembler(ListLayout layout, PageReader pages) {
    super(layout, pages);
    emptyLevel = layout.emptyLevels().get(0);
  }

  @Override
  SequenceVector assemble(int maxRows, int maxElements) throws IOException {
    offsets = offsetBuffer.ints(maxRows + 1);
    rowStates = null;
    rows = 0;
    while (hasEntries()) {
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
      int level = entry == entries ? layout.valueLevel() : nextDefinition();
      if (entry < entries && level > emptyLevel) {
        elements.markNull(ElementBuffer.checked((long) entry++ + shift));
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
      if (level <= emptyLevel) {
        if (row < rows && offsets[row] == entry) {
          if (level < emptyLevel) {
            markNull(row);
            nullLevels[row] = (byte) level;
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
    elements.fill(ElementBuffer.checked((long) entries + shift), page.values());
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
