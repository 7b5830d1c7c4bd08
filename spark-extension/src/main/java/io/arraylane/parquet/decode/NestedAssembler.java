package io.arraylane.parquet.decode;

import io.arraylane.vector.ListVector;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueVector;
import java.io.IOException;
import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;

/** Assembles lists of lists. The work grows with the innermost lists, whose values move in bulk. */
final class NestedAssembler extends Assembler {
  private static final int NONE = -1;

  private final Level[] levels;
  // The repetition level of an entry that starts the next batch, and has been read already.
  private int pending = NONE;
  // How many of the latest lists, from the outermost, have elements.
  private int open;
  private int elementCount;

  /** The lists at one depth. */
  private static final class Level {
    final int emptyLevel;
    int[] offsets = new int[16];
    byte[] states = new byte[16];
    int count;
    boolean hasNull;

    Level(int emptyLevel) {
      this.emptyLevel = emptyLevel;
    }

    void add(int offset, boolean isNull) {
      if (count + 1 == offsets.length) {
        offsets = Arrays.copyOf(offsets, ElementBuffer.checked(2L * count));
        states = Arrays.copyOf(states, offsets.length);
      }
      offsets[count] = offset;
      states[count++] = isNull ? Validity.NULL : Validity.VALID;
      hasNull |= isNull;
    }

    SequenceVector over(ValueVector inner) {
      offsets[count] = inner.rows();
      return new ListVector(
          inner, offsets, 0, count, hasNull ? Validity.of(states) : Validity.ALL_VALID);
    }
  }

  NestedAssembler(ListLayout layout, PageReader pages) {
    super(layout, pages);
    levels = layout.emptyLevels().stream().map(Level::new).toArray(Level[]::new);
  }

  @Override
  void dropPage() {
    super.dropPage();
    pending = NONE;
  }

  @Override
  SequenceVector assemble(int maxRows, int maxElements) throws IOException {
    for (Level level : levels) {
      level.count = 0;
      level.hasNull = false;
    }
    elementCount = 0;
    boolean isFull = false;
    while (!isFull && hasEntries()) {
      while (!isFull && entriesLeft > 0) {
        int repetition = pending == NONE ? page.repetitions().next() : pending;
        isFull = repetition == 0 && (levels[0].count == maxRows || elementCount >= maxElements);
        pending = isFull ? repetition : NONE;
        if (!isFull) {
          entry(repetition, nextDefinition());
        }
      }
      elements.fill(elementCount, page.values());
    }
    ValueVector vector = elements.vector();
    for (int depth = levels.length - 1; depth >= 0; depth--) {
      vector = levels[depth].over(vector);
    }
    return (SequenceVector) vector;
  }

  /** An entry at repetition level r adds an element to the latest list at depth r - 1. */
  private void entry(int repetition, int definition) {
    entriesLeft--;
    if (repetition > levels.length || (repetition > 0 && levels[0].count == 0)) {
      throw new ParquetDecodingException("a page continues a row that never began");
    }
    boolean isHollow = repetition > 0 && definition <= levels[repetition - 1].emptyLevel;
    if (isHollow != (repetition > open)) {
      throw new ParquetDecodingException("a list with elements is also NULL or empty");
    } else if (isHollow) {
      // DuckDB writes N entries for a NULL array.
      return;
    }
    for (open = repetition; open < levels.length; open++) {
      Level level = levels[open];
      if (open == 0) {
        nullLevels[level.count] = (byte) definition;
      }
      level.add(
          open + 1 < levels.length ? levels[open + 1].count : elementCount,
          definition < level.emptyLevel);
      if (definition <= level.emptyLevel) {
        return;
      }
    }
    addElement(definition);
    int rest = page.repetitions().skipWhile(levels.length, entriesLeft);
    entriesLeft -= rest;
    while (rest > 0) {
      int values = page.definitions().skipWhile(layout.valueLevel(), rest);
      elementCount = ElementBuffer.checked((long) elementCount + values);
      rest -= values;
      if (rest > 0) {
        addElement(nextDefinition());
        rest--;
      }
    }
  }

  private void addElement(int definition) {
    if (definition <= levels[levels.length - 1].emptyLevel) {
      throw new ParquetDecodingException("a list with elements is also NULL or empty");
    } else if (definition < layout.valueLevel()) {
      elements.markNull(elementCount);
    }
    elementCount = ElementBuffer.checked(elementCount + 1L);
  }
}
