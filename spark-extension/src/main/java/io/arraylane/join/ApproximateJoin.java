package io.arraylane.join;

import io.arraylane.function.metric.Metric;
import io.arraylane.plan.Search;
import io.arraylane.search.Basis;
import io.arraylane.search.BasisChooser;
import io.arraylane.search.Ranking;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;

/**
 * A join in which each left row meets only the right rows of a few cells. It trains the cells,
 * calibrates on a sample, and then weighs its cost against the exact join's. On the driver.
 *
 * <p>Costs are counted in the multiplications that a tile does in the same time.
 */
final class ApproximateJoin {
  // With more regions a task reads fewer right rows, but a left row is copied to more of them.
  private static final int MAX_COPIES = 4;

  // What is left of the exact join's work once its axes have ruled pairs out, on real embeddings.
  private static final double RANKED_SHARE = 0.6;
  private static final double THRESHOLD_SHARE = 0.2;

  // A shortlist admits a few times the k pairs that it ends with.
  private static final int ADMITTED_PER_MATCH = 4;

  private final JoinSetup setup;
  private final StoredJoin exact;
  private final StoredSide.Filled leftSide;
  private final StoredSide.Filled rightSide;
  private final StoredSide lefts;
  private final StoredSide rights;
  private final Ranking ranking;

  ApproximateJoin(JoinSetup setup, StoredSide.Filled leftSide, StoredSide.Filled rightSide) {
    this.setup = setup;
    this.leftSide = leftSide;
    this.rightSide = rightSide;
    exact = new StoredJoin(setup);
    lefts = leftSide.stored();
    rights = rightSide.stored();
    ranking = setup.search().ranking();
  }

  /** Whether the search may miss pairs, and wants those that lie near in a bounded metric. */
  static boolean suits(Search search) {
    Metric metric = search.score().metric();
    return search.recall() < 1
        && search.ranking().nulls() == Ranking.Nulls.DROPPED
        && !search.ranking().keepsTies()
        && metric.bound().isPresent()
        && metric.isSimilarity() == search.goal().wantsLargeScores()
        && !search.goal().formula().hasTerms();
  }

  /** Nothing where the exact join is cheaper, or the only way to be sure of the recall. */
  Optional<RDD<Pair>> pairs() {
    double all = (double) lefts.rows() * (double) rights.rows();
    double share =
        (ranking.ranks() ? RANKED_SHARE : THRESHOLD_SHARE) / (lefts.equals(rights) ? 2 : 1);
    if (!setup
        .capacity()
        .repaysPlanning(
            all * StoredJoin.meetingBuckets(leftSide, rightSide) * share * rights.size())) {
      return Optional.empty();
    }
    double pairs = all * setup.shareWithEqualKeys(lefts, rights);
    double exactCost = pairs * share * rights.size();
    // To find its cells, a row meets every centroid, and the search shrinks about as the root of
    // their number. This many balance the two.
    int wanted = (int) (Math.pow(pairs / locatedRows(), 2.0 / 3) / 3);
    if (!setup.capacity().repaysPlanning(exactCost) || wanted < 16) {
      return Optional.empty();
    }
    return Cells.train(setup, rights, wanted)
        .map(JavaSparkContext.fromSparkContext(setup.context())::broadcast)
        .flatMap(cells -> calibrated(cells, pairs, exactCost));
  }

  private Optional<RDD<Pair>> calibrated(Broadcast<Cells> cells, double pairs, double exactCost) {
    Calibration calibration = new Calibration(setup, leftSide, rightSide, cells);
    Calibration.Plan plan = calibration.planFor(setup.search().recall()).orElse(null);
    if (plan == null) {
      return Optional.empty();
    }
    int count = cells.value().count();
    int regions =
        IntStream.iterate(
                1,
                each -> each <= count && (each == 1 || plan.copies(each) <= MAX_COPIES),
                each -> 2 * each)
            .boxed()
            .min(Comparator.comparingDouble(each -> routingCost(plan.copies(each), each)))
            .orElseThrow();
    double copies = plan.copies(regions);
    double met = pairs * plan.shareMet();

    double again =
        ranking.ranks()
            ? pairs * RANKED_SHARE * calibration.shareWithFewerThan(ranking.k(), plan)
            : 0;
    if ((met + again + locatedRows() * count) * rights.size() + routingCost(copies, regions)
        > exactCost + searchOverhead(1, 1)) {
      return Optional.empty();
    }
    Routing.Routed routed =
        new Routing(cells, plan.probing(), regions, setup.kernels())
            .route(lefts, rights, copies, setup.capacity());
    RDD<Pair> found = search(routed, met);
    setup.metrics().approximate(count, Math.round(plan.probes()), plan.recall());
    return Optional.of(found);
  }

  private double locatedRows() {
    return (double) (lefts.equals(rights) ? lefts.rows() : lefts.rows() + rights.rows());
  }

  /** To write and read the copies of both sides, and then the search's overhead. */
  private double routingCost(double copies, int regions) {
    return 2 * ((double) lefts.rows() * copies + (double) rights.rows()) * rowCost()
        + searchOverhead(copies, regions);
  }

  /** To read a region's right rows for each chunk of left rows, and to fill their shortlists. */
  private double searchOverhead(double copies, int regions) {
    double chunks =
        Math.max(
            regions,
            setup.memory(lefts, rights.rows()) * copies / (double) setup.capacity().budget());
    double admissions = (double) lefts.rows() * copies * ranking.k() * ADMITTED_PER_MATCH;
    return chunks * (double) rights.rows() / regions * rowCost()
        + admissions * (40.0 * rights.size() + 5000);
  }

  private double rowCost() {
    return 150.0 * rights.size() + 10_000;
  }

  private RDD<Pair> search(Routing.Routed routed, double pairs) {
    StoredSide leftCells = routed.lefts().stored();
    StoredSide rightCells = routed.rights().stored();
    JoinSetup inCells = setup.withSides(leftCells.side(), rightCells.side());
    double projections =
        (double) leftCells.rows()
            * (1
                + (double) rights.rows()
                    / leftCells.buckets()
                    / (double) lefts.rowsIn(setup.capacity().budget() / 2));
    Basis basis =
        new Rotation(inCells)
            .choose(
                leftCells,
                rightCells,
                new BasisChooser.Job(pairs, pairs / (double) leftCells.rows(), projections));
    JoinWork work = new StoredJoin(inCells).work(rights, basis, setup.needsAllPairsOfARow());
    RDD<Pair> found =
        new StoredJoin(inCells)
            .bucketByBucket(work, routed.lefts(), routed.rights(), setup.capacity().cores());
    if (!work.isMerged()) {
      return found;
    }
    Merge merge = Merge.of(work, lefts, setup.mergeBlocks(lefts, work, MAX_COPIES), found);
    if (!ranking.ranks()) {
      return exact.attached(work, merge.winners(), rights);
    }
    // A row whose cells hold fewer than k matches is searched for exactly instead.
    StoredSide.Filled wanting = lefts.subset(merge.rowsWithTooFew());
    RDD<Pair> winners = exact.attached(work, merge.winnersOfFullRows(), rights);
    return wanting.stored().rows() == 0 ? winners : winners.union(exact.pairs(wanting, rightSide));
  }
}
