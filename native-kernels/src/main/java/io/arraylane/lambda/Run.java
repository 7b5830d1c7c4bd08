package io.arraylane.lambda;

import io.arraylane.vector.Gather;
import io.arraylane.vector.PiecewiseSequence;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;

/**
 * The invocations of a lambda that are evaluated together: few enough to stay in cache. A run is
 * made of pieces, each a stretch of one row's elements. A row that is not valid is in no piece.
 */
final class Run {
  static final int MAX_LENGTH = 2048;

  // A piece this long gets a run to itself. Its captures are then constants, and its elements a
  // slice, so neither is copied.
  private static final int LONG_PIECE = 96;

  private int[] pieceRows;
  private int[] localStarts;
  private int[] lengths;
  private int[] elementStarts;

  private SequenceVector[] lists;
  private int[] sizes;
  private int rows;
  private int nextRow;
  private int nextLocal;
  private int pieces;
  private int length;

  /** Row r has {@code rowSizes[r]} invocations: as many as its longest list has elements. */
  void start(SequenceVector[] sources, int[] rowSizes, int rowCount, Scratch scratch) {
    lists = sources;
    sizes = rowSizes;
    rows = rowCount;
    nextRow = 0;
    nextLocal = 0;
    // A row gives a run at most one piece per list.
    int mostPieces = (int) Math.min(MAX_LENGTH, (long) rowCount * sources.length);
    pieceRows = scratch.ints(mostPieces);
    localStarts = scratch.ints(mostPieces);
    lengths = scratch.ints(mostPieces);
    elementStarts = scratch.ints(mostPieces);
  }

  /** Moves to the next run of at most {@code limit} invocations. False once there is none. */
  boolean advance(int limit) {
    pieces = 0;
    length = 0;
    while (nextRow < rows && length < limit) {
      if (nextLocal == sizes[nextRow]) {
        nextRow++;
        nextLocal = 0;
        continue;
      }
      int available = nextListEnd() - nextLocal;
      boolean alone = available >= LONG_PIECE;
      if (alone && pieces > 0) {
        break;
      }
      pieceRows[pieces] = nextRow;
      localStarts[pieces] = nextLocal;
      lengths[pieces] = Math.min(available, limit - length);
      nextLocal += lengths[pieces];
      length += lengths[pieces++];
      if (alone) {
        break;
      }
    }
    return pieces > 0;
  }

  /** Makes the next {@link #advance} start where this run did. */
  void rewind() {
    nextRow = pieceRows[0];
    nextLocal = localStarts[0];
  }

  /** A piece ends where any list does, so that a shorter list is absent from whole pieces. */
  private int nextListEnd() {
    int end = sizes[nextRow];
    for (int list = 0; lists.length > 1 && list < lists.length; list++) {
      int size = lists[list].size(nextRow);
      end = size > nextLocal ? Math.min(end, size) : end;
    }
    return end;
  }

  int length() {
    return length;
  }

  int pieces() {
    return pieces;
  }

  int row(int piece) {
    return pieceRows[piece];
  }

  /** The index, in its list, of the piece's first element. */
  int localStart(int piece) {
    return localStarts[piece];
  }

  int length(int piece) {
    return lengths[piece];
  }

  /** The row of each invocation. */
  PiecewiseSequence parentIndices() {
    return new PiecewiseSequence(pieceRows, lengths, pieces, 0, length);
  }

  /** The index, in its list, of each invocation's element. */
  PiecewiseSequence localIndices() {
    return new PiecewiseSequence(localStarts, lengths, pieces, 1, length);
  }

  /** Where the run's elements lie in one list. Lasts until the next call. */
  PiecewiseSequence elementPositions(SequenceVector list) {
    for (int piece = 0; piece < pieces; piece++) {
      int row = pieceRows[piece];
      elementStarts[piece] =
          localStarts[piece] < list.size(row)
              ? list.start(row) + localStarts[piece]
              : Gather.NULL_POSITION;
    }
    return new PiecewiseSequence(elementStarts, lengths, pieces, 1, length);
  }
}
