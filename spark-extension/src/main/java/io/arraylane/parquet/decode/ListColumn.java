package io.arraylane.parquet.decode;

import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import java.io.IOException;
import java.util.OptionalLong;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** One list column of a split, read forwards by row index. */
public final class ListColumn {
  // Bounds the memory spent on rows that are decoded only to be passed over.
  private static final int SKIPPED_ROWS_AT_ONCE = 4096;

  private final ListLayout layout;
  private final PageReader pages;
  private final Assembler assembler;
  private final int batchElements;

  private ListFile.RowGroup group;
  // The row of the group that the assembler gives next.
  private long nextRow;
  // The row at which its pages run out.
  private long endRow;
  private SequenceVector decoded;
  private int taken;

  public ListColumn(ListFile file, ListLayout layout, int batchBytes, SQLMetric pagesRead) {
    this.layout = layout;
    pages = new PageReader(file, layout, pagesRead);
    assembler =
        layout.depth() == 1 ? new ListAssembler(layout, pages) : new NestedAssembler(layout, pages);
    batchElements = Math.max(1, batchBytes / layout.type().bytes());
  }

  /**
   * Makes rows from {@code firstRow} of the file ready to {@link #take}, and returns how many: at
   * least one, and fewer than {@code wanted} if they fill a batch. Rows may be left out, but not
   * asked for again.
   */
  public int prepare(ListFile.RowGroup rowGroup, long firstRow, int wanted) throws IOException {
    long ahead = nextRow - (firstRow - rowGroup.firstRow());
    if (decoded != null
        && group.firstRow() == rowGroup.firstRow()
        && ahead > 0
        && ahead <= decoded.rows() - taken) {
      taken = decoded.rows() - (int) ahead;
    } else {
      try {
        seek(rowGroup, firstRow - rowGroup.firstRow());
        decode(wanted);
      } catch (ParquetDecodingException e) {
        throw new IOException(
            "Column %s is damaged near row %d: %s"
                .formatted(layout.path().toDotString(), group.firstRow() + nextRow, e.getMessage()),
            e);
      }
      taken = 0;
    }
    return decoded.rows() - taken;
  }

  /** Valid until the next {@link #prepare}. */
  public SequenceVector take(int rows) {
    taken += rows;
    return rows == decoded.rows() ? decoded : decoded.slice(taken - rows, rows);
  }

  /**
   * Which of the rows last taken have a struct around them that is not NULL; 0 is the outermost.
   */
  public Validity structs(int depth, int rows) {
    if (decoded.validity().isValid(taken - rows, rows)) {
      return Validity.ALL_VALID;
    }
    byte[] states = new byte[rows];
    for (int i = 0, row = taken - rows; i < rows; i++, row++) {
      boolean isNull =
          decoded.state(row) == Validity.NULL
              && assembler.nullLevels[row] < layout.structLevels().get(depth);
      states[i] = isNull ? Validity.NULL : Validity.VALID;
    }
    return Validity.of(states);
  }

  private void seek(ListFile.RowGroup rowGroup, long row) throws IOException {
    if (group == null || group.firstRow() != rowGroup.firstRow()) {
      group = rowGroup;
      nextRow = 0;
      pages.start(group);
      assembler.dropPage();
    }
    if (row < nextRow) {
      throw new ParquetDecodingException("the row indexes fall back to " + row);
    }
    endRow = pages.stopAfterRunOf(row);
    if (row > nextRow) {
      OptionalLong pageStart = pages.jumpTowards(row, nextRow);
      if (pageStart.isPresent()) {
        nextRow = pageStart.getAsLong();
        assembler.dropPage();
        if (pages.isWithinRow()) {
          assembler.skipRestOfRow();
        }
      }
    }
    while (nextRow < row) {
      decode((int) Math.min(SKIPPED_ROWS_AT_ONCE, row - nextRow));
    }
  }

  private void decode(int wanted) throws IOException {
    decoded = assembler.read(wanted, batchElements);
    nextRow += decoded.rows();
    if (assembler.hasMoreRows() ? nextRow >= endRow : nextRow != endRow) {
      throw new ParquetDecodingException(
          "it does not hold the %d rows of its row group".formatted(group.rows()));
    }
  }
}
