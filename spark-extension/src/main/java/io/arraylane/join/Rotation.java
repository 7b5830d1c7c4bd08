package io.arraylane.join;

import io.arraylane.kernel.Kernels;
import io.arraylane.plan.Search;
import io.arraylane.search.Basis;
import io.arraylane.search.BasisChooser;
import io.arraylane.search.Measure;
import io.arraylane.search.Ranking;

/** Samples a join's stored rows to choose its basis. On the driver. */
final class Rotation {
  private final Search search;
  private final Measure measure;

  Rotation(Search search, Kernels kernels) {
    this.search = search;
    measure = search.score().measure(kernels);
  }

  /**
   * Null where no rotation pays.
   *
   * @param job as if every left row met every right row
   * @param mostPairs what the buckets show of the pairs with equal keys
   */
  Basis choose(StoredSide lefts, StoredSide rights, BasisChooser.Job job, double mostPairs) {
    if (!BasisChooser.mayPay(measure, mostPairs, Math.max(lefts.size(), rights.size()))) {
      return null;
    }
    RowBlock left = sample(lefts);
    RowBlock right = lefts.equals(rights) ? left : sample(rights);
    double meeting =
        left.pairsWith(right) / Math.max(1.0, (double) left.rows.count() * right.rows.count());
    BasisChooser.Job keyed =
        new BasisChooser.Job(job.pairs() * meeting, job.rivals() * meeting, job.projections());
    return BasisChooser.choose(measure, search.goal(), left.rows, right.rows, keyed).orElse(null);
  }

  /** Where one side streams by unseen, and the stored one must stand in for it. */
  Basis choose(StoredSide only, BasisChooser.Job job) {
    return search.goal().formula().hasTerms()
            && (!search.ranking().isLimited() || search.ranking().ties() == Ranking.Ties.TOTAL)
        ? null
        : choose(only, only, job, job.pairs());
  }

  private RowBlock sample(StoredSide side) {
    return new RowBlock(side.side(), search.score().precision())
        .fill(side.sample(BasisChooser.SAMPLE_ROWS).iterator());
  }
}
