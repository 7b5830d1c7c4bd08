package io.arraylane.join.run;

import io.arraylane.join.plan.CostModel;
import io.arraylane.search.Ranking;
import io.arraylane.search.TopK;
import java.io.Serializable;
import java.util.Iterator;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * How the tasks of one search work, and what they put in their {@link MatchList}s.
 *
 * @param rightRows the most right rows that a left row can be scored against
 * @param isMerged whether a merge follows, so that no list of a search is final
 * @param carriesLeft whether a list holds the left payload. Otherwise the merge fetches it
 * @param carriesRight whether a match holds the right payload. Otherwise {@link RowFetch} does, if
 *     it is needed
 * @param listsEveryRow whether a left row without a match gets an empty list
 */
public record SearchSpec(
    JoinContext context,
    long rightRows,
    boolean isMerged,
    boolean carriesLeft,
    boolean carriesRight,
    boolean listsEveryRow)
    implements Serializable {

  /** For two stored sides. */
  public static SearchSpec of(
      JoinContext context, CostModel model, boolean isMerged, boolean listsEveryRow) {
    return new SearchSpec(
        context,
        model.right().rows(),
        isMerged,
        !isMerged || model.left().hasNarrowPayload(),
        model.shape().showsRight() && model.carriesRight(isMerged),
        listsEveryRow);
  }

  public Ranking ranking() {
    return context.ranking();
  }

  public PairExpressions expressions() {
    return context.expressions();
  }

  long blockBytes() {
    return context.cluster().blockBytes();
  }

  /** What the best matches of one left row take. */
  long topKBytesPerRow() {
    return TopK.bytesPerRow(ranking(), rightRows);
  }

  /**
   * Replaces the block by the next rows for which matches are sought, up to about so many bytes.
   */
  RowBlock fillLeft(
      RowBlock block, Iterator<? extends InternalRow> rows, long bytes, RowBlock.Cells cells) {
    return block.fill(rows, bytes, topKBytesPerRow(), Float.BYTES).group(cells, true);
  }
}
