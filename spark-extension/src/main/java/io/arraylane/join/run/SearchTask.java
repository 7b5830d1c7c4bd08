package io.arraylane.join.run;

import io.arraylane.interop.Iterators;
import io.arraylane.join.plan.BlockPairs;
import io.arraylane.search.PairCondition;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredRows;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** The search of one task: it reads rows into blocks, and scores left blocks against right ones. */
public final class SearchTask {
  // Small enough to be searched while it is still in cache.
  private static final long PLAIN_RIGHT_BYTES = 1 << 20;

  private final SearchSpec spec;
  private final PairCondition<Payload> condition;
  private final RowBlock leftBlock;
  private final RowBlock rightBlock;

  // Null in an exact join.
  private RowBlock.Cells cells;

  public SearchTask(SearchSpec spec) {
    this.spec = spec;
    condition = spec.expressions().condition();
    leftBlock = spec.context().newBlock(spec.expressions().left());
    rightBlock = spec.context().newBlock(spec.expressions().right());
  }

  /** Takes the left rows a block at a time, and reads all the right rows for each block. */
  Iterator<MatchList> search(
      Iterator<? extends InternalRow> lefts, Supplier<Iterator<? extends InternalRow>> rights) {
    return forEachLeftBlock(lefts, spec.blockBytes(), () -> rightBlocks(rights.get()));
  }

  /** For left rows that are known to fit in memory, and right rows that can be read only once. */
  Iterator<MatchList> searchOnce(
      Iterator<? extends InternalRow> lefts, Iterator<? extends InternalRow> rights) {
    return forEachLeftBlock(lefts, Long.MAX_VALUE, () -> rightBlocks(rights));
  }

  /** {@code regionCells} is null in an exact join. One search must end before the next starts. */
  public Iterator<MatchList> search(
      BlockPairs pairs, StoredRows left, StoredRows right, RowBlock.Cells regionCells) {
    cells = regionCells;

    Map<Slice, List<Slice>> rightsOfLeft =
        pairs.list().stream()
            .collect(
                Collectors.groupingBy(
                    BlockPairs.One::left,
                    LinkedHashMap::new,
                    Collectors.mapping(BlockPairs.One::right, Collectors.toList())));
    return Iterators.flatten(
        rightsOfLeft.entrySet().iterator(),
        each ->
            pairs.isSymmetric()
                ? searchSymmetric(left, each.getKey(), each.getValue())
                : forEachLeftBlock(
                    left.open(each.getKey()),
                    withSlack(spec.blockBytes()),
                    () -> rightBlocks(Iterators.flatten(each.getValue().iterator(), right::open))));
  }

  /**
   * The planner makes a slice fit in a block by the mean size of a row, so now and then one does
   * not.
   */
  private Iterator<MatchList> searchSymmetric(StoredRows rows, Slice left, List<Slice> rights) {
    Iterator<UnsafeRow> lefts = rows.open(left);
    long bytes = withSlack(spec.blockBytes() * (rights.equals(List.of(left)) ? 2 : 1));
    boolean[] isOneBlock = {true};
    return forEachLeftBlock(
        lefts,
        bytes,
        () -> {
          isOneBlock[0] &= !lefts.hasNext();
          return Iterators.flatten(
              rights.iterator(),
              right -> {
                if (!right.equals(left)) {
                  return symmetricBlocks(rows.open(right));
                }
                return isOneBlock[0]
                    ? List.of(new LeftBlockSearch.RightBlock(leftBlock, true)).iterator()
                    : rightBlocks(rows.open(right));
              });
        });
  }

  private static long withSlack(long bytes) {
    return bytes + bytes / 8;
  }

  private Iterator<MatchList> forEachLeftBlock(
      Iterator<? extends InternalRow> lefts,
      long bytes,
      Supplier<Iterator<LeftBlockSearch.RightBlock>> rights) {
    return Iterators.flatten(
        Iterators.whileAny(lefts, () -> spec.fillLeft(leftBlock, lefts, bytes, cells)),
        block -> LeftBlockSearch.run(spec, block, condition, rights.get()));
  }

  private Iterator<LeftBlockSearch.RightBlock> symmetricBlocks(Iterator<UnsafeRow> rows) {
    return Iterators.whileAny(
        rows,
        () ->
            new LeftBlockSearch.RightBlock(
                spec.fillLeft(rightBlock, rows, withSlack(spec.blockBytes()), cells), true));
  }

  private Iterator<LeftBlockSearch.RightBlock> rightBlocks(Iterator<? extends InternalRow> rows) {
    JoinSide side = spec.expressions().right();
    Iterator<? extends InternalRow> wanted =
        side.isKeyed() && cells == null
            ? Iterators.filter(rows, row -> leftBlock.hasKey(side.key(row)))
            : rows;
    // A block is sorted into groups or by terms, and a large one has more rows that are alike.
    boolean isSorted = side.isKeyed() || !side.per().isEmpty() || !side.terms().isEmpty();
    long bytes =
        cells != null
            ? spec.blockBytes()
            : Math.min(spec.blockBytes() / 3, isSorted ? Long.MAX_VALUE : PLAIN_RIGHT_BYTES);
    return Iterators.whileAny(
        wanted,
        () ->
            new LeftBlockSearch.RightBlock(
                rightBlock.fill(wanted, bytes, 0, 0).group(cells, false), false));
  }
}
