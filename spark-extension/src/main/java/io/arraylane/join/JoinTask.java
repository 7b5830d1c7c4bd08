package io.arraylane.join;

import io.arraylane.interop.Partitions;
import io.arraylane.kernel.Kernels;
import io.arraylane.lowering.RowInput;
import io.arraylane.plan.Search;
import io.arraylane.search.BlockSearch;
import io.arraylane.search.Match;
import io.arraylane.search.Measure;
import io.arraylane.search.Ranking;
import java.util.BitSet;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.FloatType;

/**
 * One task of a join: it takes left rows a chunk at a time, and passes all its right rows by each.
 */
final class JoinTask implements Iterator<UnsafeRow>, BlockSearch.Rows<UnsafeRow> {
  /** For a chunk's rows and heaps, and again for the right rows that its heaps hold. */
  static final long CHUNK_BYTES = 32 << 20;

  private static final int MATCH_BYTES = 96;
  // Right vectors stay in the second-level cache while the left ones pass.
  private static final int RIGHT_VECTOR_BYTES = 256 << 10;
  private static final int MAX_RIGHT_ROWS = 1536;
  private static final long RIGHT_BLOCK_BYTES = 4 << 20;

  private final Search search;
  private final PairLayout layout;
  private final JoinMetrics metrics;
  private final Measure measure;
  private final Iterator<UnsafeRow> leftRows;
  private final Supplier<Iterator<UnsafeRow>> openRight;
  private final RowBlock lefts;
  private final RowBlock rights;
  private final BasePredicate beforeScore;
  private final BasePredicate afterScore;
  private final UnsafeProjection toFound;
  private final JoinedRow sides = new JoinedRow();
  private final InternalRow scoreAndPosition = new GenericInternalRow(2);
  private final JoinedRow pair = new JoinedRow(sides, scoreAndPosition);
  private final BitSet isKept = new BitSet();

  // Of the chunk being searched; null between chunks.
  private BlockSearch<UnsafeRow> chunk;
  private Iterator<UnsafeRow> rightRows;
  private BestPairs spilled;
  private long keptBytes;
  private Iterator<UnsafeRow> ready = Collections.emptyIterator();

  JoinTask(
      Search search,
      PairLayout layout,
      JoinMetrics metrics,
      Kernels kernels,
      Iterator<UnsafeRow> leftRows,
      Supplier<Iterator<UnsafeRow>> openRight) {
    this.search = search;
    this.layout = layout;
    this.metrics = metrics;
    this.leftRows = leftRows;
    this.openRight = openRight;
    measure = search.score().measure(kernels);
    lefts = new RowBlock(layout.left(), search.score().precision());
    rights = new RowBlock(layout.right(), search.score().precision());
    beforeScore = predicate(layout.beforeScore());
    afterScore = predicate(layout.afterScore());
    toFound = RowInput.projection(layout.found());
  }

  /** What a left row costs beyond its own bytes. */
  static long overheadPerLeftRow(Ranking ranking) {
    return (ranking.k() + 2L) * MATCH_BYTES;
  }

  private static BasePredicate predicate(Expression bound) {
    BasePredicate predicate = Predicate.create(bound);
    predicate.initialize(TaskContext.getPartitionId());
    return predicate;
  }

  @Override
  public boolean hasNext() {
    while (!ready.hasNext()) {
      Partitions.checkCancelled();
      if (chunk != null) {
        advance();
      } else if (leftRows.hasNext()) {
        startChunk();
      } else {
        return false;
      }
    }
    return true;
  }

  @Override
  public UnsafeRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return ready.next();
  }

  private void startChunk() {
    lefts.fill(leftRows, Integer.MAX_VALUE, CHUNK_BYTES, overheadPerLeftRow(search.ranking()));
    chunk = new BlockSearch<>(measure, search.ranking(), search.bound(), lefts.vectors, this);
    rightRows = openRight.get();
    spilled = null;
    keptBytes = 0;
  }

  private void advance() {
    if (chunk.step()) {
      if (!search.ranking().isLimited()) {
        ready =
            chunk.surplus() == 0 ? ready : Partitions.each(chunk.takeMatches(true), this::found);
      } else if (keptBytes + chunk.surplus() * MATCH_BYTES > CHUNK_BYTES) {
        // Wide rows or many ties have filled the heaps.
        spilled =
            (spilled == null ? new BestPairs(search, layout) : spilled)
                .addAll(Partitions.each(chunk.takeMatches(true), this::found));
        keptBytes = 0;
        isKept.clear();
      }
    } else if (rightRows.hasNext()) {
      rights.fill(
          rightRows,
          Math.min(MAX_RIGHT_ROWS, chunk.rightRowsIn(RIGHT_VECTOR_BYTES)),
          RIGHT_BLOCK_BYTES,
          0);
      isKept.clear();
      chunk.load(rights.vectors);
    } else {
      finishChunk();
    }
  }

  private void finishChunk() {
    metrics.pairs().add(chunk.pairs());
    metrics.exactPairs().add(chunk.exactPairs());
    BitSet matched = new BitSet();
    Iterator<UnsafeRow> matches =
        Partitions.each(
            chunk.takeMatches(false),
            match -> {
              matched.set(match.left());
              return found(match);
            });
    Iterator<UnsafeRow> all = Partitions.concat(matches, () -> unmatched(matched));
    ready = spilled == null ? all : spilled.addAll(all).iterator();
    chunk = null;
  }

  private Iterator<UnsafeRow> unmatched(BitSet matched) {
    InternalRow nulls = new GenericInternalRow(1 + layout.right().carried().size());
    Iterator<Integer> rows =
        IntStream.range(0, search.outer() ? lefts.payloads.size() : 0)
            .filter(left -> !matched.get(left))
            .iterator();
    return Partitions.each(
        rows, left -> toFound.apply(pair(left, nulls, null, BestPairs.UNMATCHED)));
  }

  private UnsafeRow found(Match<UnsafeRow> match) {
    return toFound.apply(pair(match.left(), match.right(), match.score(), match.position()));
  }

  private InternalRow pair(int left, InternalRow right, Double score, long position) {
    sides.apply(lefts.payloads.get(left), right);
    scoreAndPosition.update(
        0,
        score != null && layout.scoreType() instanceof FloatType
            ? (Object) score.floatValue()
            : score);
    scoreAndPosition.update(1, position);
    return pair;
  }

  @Override
  public boolean admits(int left, int right) {
    return beforeScore.eval(sides.apply(lefts.payloads.get(left), rights.payloads.get(right)));
  }

  @Override
  public boolean accepts(int left, int right, Double score) {
    return afterScore.eval(pair(left, rights.payloads.get(right), score, 0));
  }

  @Override
  public UnsafeRow keep(int right) {
    UnsafeRow row = rights.payloads.get(right);
    if (!isKept.get(right)) {
      isKept.set(right);
      keptBytes += row.getSizeInBytes();
    }
    return row;
  }
}
