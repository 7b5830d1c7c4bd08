package io.arraylane.join;

import io.arraylane.join.cell.CellJoin;
import io.arraylane.join.plan.CellPlanner;
import io.arraylane.join.plan.CostModel;
import io.arraylane.join.plan.JoinPlan;
import io.arraylane.join.plan.JoinPlanner;
import io.arraylane.join.plan.RowGroup;
import io.arraylane.join.plan.SideSize;
import io.arraylane.join.run.BoxStage;
import io.arraylane.join.run.BroadcastStage;
import io.arraylane.join.run.JoinChild;
import io.arraylane.join.run.JoinContext;
import io.arraylane.join.run.Pair;
import io.arraylane.join.run.Progress;
import io.arraylane.join.run.RowFetch;
import io.arraylane.join.run.SearchStage;
import io.arraylane.join.run.StoredSide;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Jobs;
import io.arraylane.shuffle.StoredInput;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one join from its inputs to its last stage, on the driver. It stores and so measures the
 * side that seems smaller, and asks the planner whether the other side can be streamed without a
 * shuffle. If not, it stores that too and asks for a plan. Either way each side is computed once.
 */
final class JoinRunner {
  private static final Logger LOG = LoggerFactory.getLogger(JoinRunner.class);

  // A join with a recall that runs exact logs a warning if it costs more than this.
  private static final double LARGE_CORE_SECONDS = 30;
  // Each round leaves a few percent of its left rows to be searched again.
  private static final int MAX_APPROXIMATE_ROUNDS = 3;
  private static final String CHEAPER = "that is cheaper at this size";

  private final JoinContext context;
  private final long broadcastLimit;

  JoinRunner(JoinContext context, long broadcastLimit) {
    this.context = context;
    this.broadcastLimit = broadcastLimit;
  }

  RDD<Pair> selfJoin(JoinChild both) {
    StoredSide rows = store(both, both.buckets(context.cluster()));
    return joinStored(rows, rows, 1);
  }

  RDD<Pair> join(JoinChild left, JoinChild right) {
    Cluster cluster = context.cluster();
    // Equal keys must have the same bucket on both sides.
    int shared =
        left.side().isKeyed() ? Math.max(left.buckets(cluster), right.buckets(cluster)) : 0;
    Function<JoinChild, StoredSide> store =
        child -> store(child, Math.max(shared, child.buckets(cluster)));
    JoinPlanner planner = context.planner(false);
    if (right.seemsSmallerThan(left)) {
      StoredSide rights = store.apply(right);
      return planner
          .broadcastRight(left.estimate(), rights.size())
          .filter(
              plan ->
                  !cellsMayBeat(
                      plan, planner.guessed(left.estimate(), rights.size()), rights.size()))
          .map(plan -> broadcast(plan, rights, left))
          .orElseGet(() -> joinStored(store.apply(left), rights, 1));
    }
    StoredSide lefts = store.apply(left);
    return planner
        .broadcastLeft(lefts.size(), right.estimate())
        // A merge can survive the loss of an executor only if the streamed rows come back the same.
        .filter(
            plan ->
                !context.shape(false).needsMerge(true) || StoredInput.isDeterministic(right.plan()))
        .filter(
            plan ->
                !cellsMayBeat(plan, lefts.size(), planner.guessed(right.estimate(), lefts.size())))
        .map(plan -> broadcast(plan, lefts, right))
        .orElseGet(() -> joinStored(lefts, store.apply(right), 1));
  }

  private static StoredSide store(JoinChild child, int buckets) {
    return Jobs.describing(
        child.rows().context(),
        Progress.of("reading an input"),
        () -> StoredSide.write(child, buckets));
  }

  private RDD<Pair> broadcast(JoinPlan.Broadcast plan, StoredSide held, JoinChild streamed) {
    report(plan, CHEAPER);
    return RowFetch.pairs(
        new BroadcastStage(context, plan, held, streamed, broadcastLimit).run(), null);
  }

  /** A later round is for the left rows on which an approximate round did badly. */
  private RDD<Pair> joinStored(StoredSide left, StoredSide right, int round) {
    boolean isFirstRound = round == 1;
    Optional<JoinPlan.ByBox> byBox =
        context
            .planner(false)
            .byBox(left.size(), right.size())
            .filter(plan -> BoxStage.suits(context.search()));
    if (byBox.isPresent() && isFirstRound) {
      BoxStage boxes = new BoxStage(context, byBox.get(), right);
      if (boxes.copies() <= byBox.get().maxCopies()) {
        report(byBox.get(), CHEAPER);
        return RowFetch.pairs(boxes.run(left, right), right);
      }
    }
    JoinPlan.Exact exact = SearchStage.plan(context, left, right);
    String whyExact = CHEAPER;
    Optional<JoinPlan.ByCell> byCell =
        planCells(context.model(left, right), left.groupsWith(right))
            .filter(plan -> round <= MAX_APPROXIMATE_ROUNDS && CellPlanner.beats(plan, exact));
    if (byCell.isPresent()) {
      CellJoin.Outcome outcome =
          new CellJoin(context, byCell.get(), exact.cost(), left, right, isFirstRound).run();
      if (outcome instanceof CellJoin.Outcome.Found found) {
        return found
            .searchAgain()
            .map(rows -> found.pairs().union(joinStored(rows, right, round + 1)))
            .orElse(found.pairs());
      }
      whyExact = ((CellJoin.Outcome.UseExact) outcome).reason();
    }
    if (isFirstRound) {
      report(exact, whyExact);
    }
    return runExact(exact, left, right);
  }

  private RDD<Pair> runExact(JoinPlan.Exact plan, StoredSide left, StoredSide right) {
    return RowFetch.pairs(SearchStage.run(context, plan, left, right), right);
  }

  private Optional<JoinPlan.ByCell> planCells(CostModel model, List<RowGroup> groups) {
    if (context.search().recall() == 1 || whyAlwaysExact().isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        new CellPlanner(model, context.search().recall())
            .plan(
                groups.stream().mapToLong(RowGroup::rightRows).max().orElseThrow(),
                groups.stream().mapToDouble(RowGroup::pairs).sum()));
  }

  /** Cells need both sides stored. */
  private boolean cellsMayBeat(JoinPlan.Broadcast plan, SideSize left, SideSize right) {
    return planCells(
            new CostModel(context.cluster(), context.shape(false), left, right),
            List.of(RowGroup.ofAll(left, right)))
        .filter(cells -> CellPlanner.beats(cells, plan))
        .isPresent();
  }

  private Optional<String> whyAlwaysExact() {
    return CellJoin.whyAlwaysExact(context.search(), context.shape(false).hasPer());
  }

  /** Shows an exact plan in the metrics, and logs at most one warning about it. */
  private void report(JoinPlan plan, String whyNotApproximate) {
    Optional<String> whyExact =
        context.search().recall() < 1
            ? Optional.of(whyAlwaysExact().orElse(whyNotApproximate))
            : Optional.empty();
    context.metrics().describe(plan, whyExact);
    boolean isLarge =
        plan.cost().coreSeconds() > LARGE_CORE_SECONDS * Math.min(1, context.cluster().scale());
    Optional<String> fallback =
        whyExact
            .filter(reason -> isLarge)
            .map(reason -> "A join with a recall runs exact, because " + reason + ".");
    String warning =
        Stream.of(fallback, context.planner(false).warning(plan))
            .flatMap(Optional::stream)
            .collect(Collectors.joining(" "));
    if (!warning.isEmpty()) {
      LOG.warn("{}", warning);
    }
  }
}
