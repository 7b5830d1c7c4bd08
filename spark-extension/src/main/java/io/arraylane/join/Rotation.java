package io.arraylane.join;

import io.arraylane.plan.Search;
import io.arraylane.search.Basis;
import io.arraylane.search.BasisChooser;
import io.arraylane.search.Measure;
import io.arraylane.search.PairGroup;
import java.util.ArrayList;
import java.util.List;

/** Samples a join's stored rows to choose its basis, or null where no rotation pays. */
record Rotation(JoinSetup setup) {
  /** The job is that of the pairs that meet. */
  Basis choose(StoredSide lefts, StoredSide rights, BasisChooser.Job job) {
    Search search = setup.search();
    Measure measure = search.score().measure(setup.kernels());
    if (!BasisChooser.mayPay(measure, job.pairs(), Math.max(lefts.size(), rights.size()))) {
      return null;
    }
    RowBlock left = setup.sample(lefts, BasisChooser.SAMPLE_ROWS, StoredSide.SAMPLE_BYTES);
    RowBlock right =
        lefts.equals(rights)
            ? left
            : setup.sample(rights, BasisChooser.SAMPLE_ROWS, StoredSide.SAMPLE_BYTES);
    List<PairGroup> meetings = new ArrayList<>();
    left.meetings(right).forEachRemaining(meetings::add);
    return BasisChooser.choose(measure, search.goal(), left.rows, right.rows, meetings, job)
        .orElse(null);
  }

  /** Where one side streams by unseen, and the stored one must stand in for it, terms aside. */
  Basis choose(StoredSide only, BasisChooser.Job job) {
    boolean needsTerms =
        setup.search().goal().formula().hasTerms() && !setup.search().ranking().ranks();
    return needsTerms || only.side().isKeyed() ? null : choose(only, only, job);
  }
}
