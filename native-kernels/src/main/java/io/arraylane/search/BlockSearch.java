package io.arraylane.search;

import io.arraylane.function.metric.BitDistance;
import io.arraylane.kernel.Tiles;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * An exact search for one block of left rows, among right rows that arrive a block at a time. The
 * tiles only discard pairs; the scorer and the condition decide on the rest. The caller drives it
 * in small steps, and so decides when to stop and when to take matches away.
 *
 * <p>Where both sides are the same rows, a search can be mutual: each pair that meets is also
 * offered the other way round, so that it need not meet again. Its formula then has no terms.
 */
public final class BlockSearch<T> {
  // With fewer rows than this on either side, to score each pair is quicker than to make images.
  private static final int FEW_ROWS = 4;

  // Cutoffs start low, so a rotation is judged only once a left row has met this many.
  private static final int TRIAL_ROWS = 16_384;

  private final Measure measure;
  private final Goal goal;
  private final TopK<T> lefts;
  private final SearchStats stats;
  private final Verdicts<T> verdicts;
  private final int[] group = new int[Tiles.ROWS];
  private final int[] firsts = new int[Tiles.ROWS];

  // Each is null where there is none.
  private ScoreBound bound;
  private Sieve<T> sieve;
  private Strip strip;
  private long trialPairs;
  private long trialSurvivors;

  private SearchRows<T> rights;
  private TopK<T> mirror;
  private Iterator<PairGroup> groups = Collections.emptyIterator();

  // The meeting in hand, and how far it has come.
  private int[] leftRows = {};
  private int[] rightRows = {};
  private boolean sifts;
  private int stripStart;
  private int nextLeft;
  private int leftEnd;

  /** Without a basis, it takes a plain one from the left rows. It adds its work to the stats. */
  public BlockSearch(
      Measure measure,
      Goal goal,
      Optional<Basis> basis,
      PairCondition<T> condition,
      TopK<T> lefts,
      SearchStats stats) {
    this.measure = measure;
    this.goal = goal;
    this.lefts = lefts;
    this.stats = stats;
    verdicts = new Verdicts<>(measure.scorer(), goal, condition, stats);
    use(basis.or(() -> Basis.around(lefts.rows().embeddings(), measure)));
  }

  private void use(Optional<Basis> basis) {
    Tiles tiles = measure.kernels().tiles();
    bound = basis.map(each -> new ScoreBound(each, measure, goal)).orElse(null);
    EmbeddingBlock block = lefts.rows().embeddings();
    OptionalInt size =
        IntStream.range(0, block.count()).filter(block::isComplete).map(block::size).findFirst();
    boolean hasTerms = goal.formula().hasTerms();
    BitDistance bits = measure.metric().onBits().orElse(null);
    if (bits != null && !goal.wantsLargeScores() && size.isPresent()) {
      strip = new Strip(null, size.getAsInt(), tiles, hasTerms);
      sieve = new BitSieve<>(bits, size.getAsInt(), strip, verdicts, lefts);
    } else {
      strip = new Strip(bound, bound == null ? 0 : bound.depth() * Float.BYTES, tiles, hasTerms);
      sieve = bound == null ? null : new PairSieve<>(bound, tiles, strip, verdicts, lefts, stats);
    }
    trialPairs = stats.pairs;
    trialSurvivors = stats.survivors;
  }

  /** Starts on right rows, which must not change until the last step. */
  public void load(SearchRows<T> block, Iterator<PairGroup> who) {
    rights = block;
    mirror = null;
    groups = who;
  }

  /**
   * Starts a mutual search. If these are the left rows themselves, each meeting has the same rows
   * on both sides.
   */
  public void loadSymmetric(TopK<T> block, Iterator<PairGroup> who) {
    load(block.rows(), who);
    mirror = block;
  }

  /** Takes every step that is left. */
  public void finish() {
    boolean more = true;
    while (more) {
      more = step();
    }
  }

  /** Meets a few left rows with some right rows. False if none were left. */
  public boolean step() {
    if (nextLeft == leftEnd && !nextStrip()) {
      if (sieve != null) {
        sieve.settle();
      }
      return false;
    }
    int count = nextGroup();
    if (sifts && count > 0) {
      sieve.sift(group, firsts, count);
      return true;
    }
    for (int at = 0; at < strip.count; at++) {
      for (int r = 0; r < count && firsts[r] <= at; r++) {
        verdicts.offerBothWays(lefts, group[r], rights, mirror, strip.rows[at]);
      }
    }
    return true;
  }

  /** Chooses the next left rows that anything may come of. */
  private int nextGroup() {
    boolean stripSeeks = mirror != null && goal.ranking().ties() != Ranking.Ties.TOTAL;
    for (int at = 0; mirror != null && !stripSeeks && at < strip.count; at++) {
      stripSeeks = !mirror.cutoffs().isSatisfied(strip.rows[at]);
    }
    int count = 0;
    for (; count < Tiles.ROWS && nextLeft < leftEnd; nextLeft++) {
      int row = leftRows[nextLeft];
      if (!verdicts.isDropped(lefts.rows(), row)
          && (stripSeeks || !lefts.cutoffs().isSatisfied(row))) {
        group[count] = row;
        firsts[count] = meetsItself() ? Math.max(0, nextLeft - stripStart) : 0;
        stats.pairs += strip.count - firsts[count++];
      }
    }
    return count;
  }

  private boolean nextStrip() {
    stripStart += strip.count;
    strip.count = 0;
    while (stripStart >= rightRows.length || leftRows.length == 0) {
      if (!groups.hasNext()) {
        return false;
      }
      start(groups.next());
    }
    dropRotationThatDoesNotPay();
    strip.load(rights, rightRows, stripStart);
    nextLeft = 0;
    // Among the same rows, each meets only itself and those after it.
    leftEnd = meetsItself() ? stripStart + strip.count : leftRows.length;
    sifts = sieve != null && leftEnd >= FEW_ROWS && strip.count >= FEW_ROWS;
    if (sifts) {
      sieve.start(rights, mirror);
    }
    return true;
  }

  private void start(PairGroup meeting) {
    int[] rows = meeting.rights();
    int kept = 0;
    rightRows = new int[rows.length];
    for (int row : rows) {
      rightRows[kept] = row;
      kept += verdicts.isDropped(rights, row) ? 0 : 1;
    }
    rightRows = Arrays.copyOf(rightRows, kept);
    if (meetsItself() && goal.ranking().ties() == Ranking.Ties.TOTAL) {
      // In sorted rows, the first match of each could come last.
      sortRights(row -> (int) Hashing.mix(rights.id(row)));
    } else if (goal.formula().hasTerms()) {
      sortRights(row -> goal.formula().sortKey(rights.terms(row), goal.ranking().largestFirst()));
    }
    leftRows = meetsItself() ? rightRows : meeting.lefts();
    stripStart = 0;
  }

  private void sortRights(IntUnaryOperator key) {
    long[] keyed = new long[rightRows.length];
    Arrays.setAll(
        keyed, at -> (long) key.applyAsInt(rightRows[at]) << Integer.SIZE | rightRows[at]);
    Arrays.sort(keyed);
    Arrays.setAll(rightRows, at -> (int) keyed[at]);
  }

  @SuppressWarnings("ReferenceEquality")
  private boolean meetsItself() {
    return mirror == lefts;
  }

  /** The axes come from a sample, which these rows may not resemble. */
  private void dropRotationThatDoesNotPay() {
    long pairs = stats.pairs - trialPairs;
    if (bound == null
        || !bound.basis().isRotated()
        || pairs < (long) TRIAL_ROWS * lefts.rows().count()) {
      return;
    }
    Basis basis = bound.basis();
    double surviving = (double) (stats.survivors - trialSurvivors) / (double) pairs;
    trialPairs = stats.pairs;
    trialSurvivors = stats.survivors;
    if (SearchStats.costPerPair(basis, surviving) > basis.size()) {
      use(Optional.of(basis.truncated(0)));
    }
  }
}
