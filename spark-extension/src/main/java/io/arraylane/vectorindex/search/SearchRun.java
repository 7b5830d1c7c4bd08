package io.arraylane.vectorindex.search;

import io.arraylane.config.Settings;
import io.arraylane.index.Candidates;
import io.arraylane.index.ProbeLimits;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Rdds;
import io.arraylane.interop.Scala;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.interop.Trees;
import io.arraylane.parquet.decode.WantedRows;
import io.arraylane.search.Ranking;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.format.DamagedIndexException;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.Model;
import io.arraylane.vectorindex.table.NumberedSplit;
import io.arraylane.vectorindex.table.SplitScan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One execution of an index search, on the driver.
 *
 * <ol>
 *   <li>The left rows are stored. Under filters or deletes, so are the positions that are visible.
 *   <li>The index proposes candidates, and the table's scan fetches and scores them.
 *   <li>Left rows with too few matches go round again for more, and then are searched directly.
 *   <li>The rows that the index does not cover are searched directly.
 *   <li>Each left row keeps its best pairs.
 * </ol>
 */
final class SearchRun {
  private static final Logger LOG = LoggerFactory.getLogger(SearchRun.class);

  // Codes take over an eighth of the vectors' bytes, so it is cheaper to read this share of those.
  private static final int DIRECT_SHARE = 16;

  // With this many left rows, and a quarter as many as the table has, cells of both sides pay.
  private static final int MANY_LEFT_ROWS = 20_000;

  // A parallel read of the allowed vectors beats a search of all codes with so many of either.
  private static final int MANY_CORES = 8;
  private static final int MANY_QUERIES = 256;

  private static final int PAGE_BYTES = 1 << 20;
  private static final int LEAST_QUERIES_PER_TASK = 32;

  // A query scores a few percent of the codes, so a task takes about a minute at most.
  private static final double MOST_PAIRS_PER_TASK = 1e11;

  private final ArraylaneIndexSearchExec plan;
  private final SparkContext context;
  private final Cluster cluster;
  private final Manifest manifest;
  private final Model.Location index;
  private final Ranking ranking;
  private final List<Attribute> leftColumns;
  private final PairLayout layout;
  private final SplitScan scan;
  private final DirectSearch direct;
  private final List<NumberedSplit> splits;
  private final List<NumberedSplit> covered;
  private final Set<Integer> directFiles = new HashSet<>();
  private final List<StoredRows> pairs = new ArrayList<>();
  private long directLefts;

  SearchRun(ArraylaneIndexSearchExec plan) {
    this.plan = plan;
    context = plan.session().sparkContext();
    cluster = Cluster.of(context);
    manifest = plan.query.index.manifest;
    index = Model.Location.of(plan.query.index.folder, manifest);
    ranking = plan.query.search.ranking();
    leftColumns = Trees.output(plan.left);
    leftColumns.add(StoredRows.ID, column("id", DataTypes.LongType, false));
    Attribute score = column("score", plan.query.search.score().call().dataType(), true);
    layout = PairLayout.of(plan, leftColumns, score);
    RDD<InternalRow> rights = plan.right.execute();
    scan =
        plan.query
            .index
            .table
            .scan(rights, plan.query.index.column)
            .orElseGet(() -> SplitScan.ofUnknownFiles(rights));
    splits = NumberedSplit.of(scan.splits(), manifest.numbers());
    covered = splits.stream().filter(this::isCovered).toList();
    direct = new DirectSearch(plan, leftColumns, score, layout, scan, cluster);
  }

  private static Attribute column(String name, DataType type, boolean isNullable) {
    return DataTypeUtils.toAttribute(DataTypes.createStructField(name, type, isNullable));
  }

  private boolean isCovered(NumberedSplit split) {
    return split.file() < manifest.files().size();
  }

  RDD<InternalRow> rows() {
    StoredRows lefts = storeLefts();
    try {
      if (lefts.rows() > 0) {
        search(lefts);
      }
    } catch (Exception error) {
      DamagedIndexException damage =
          DamagedIndexException.in(error).orElseThrow(() -> Errors.rethrow(error));
      LOG.warn(
          "The table is searched directly, as its vector index {} was dropped, replaced or damaged: {}",
          manifest.generation().index(),
          damage.getMessage());
      pairs.clear();
      searchAllDirectly(lefts);
    }
    report();
    List<StoredRows> inputs = new ArrayList<>(pairs);
    inputs.add(lefts);
    return StoredRows.tasks(
        wholeBuckets(lefts, pairs.stream().mapToLong(StoredRows::bytes).sum()),
        inputs,
        InternalRow.class,
        new MergeStage(layout, lefts, pairs, plan.counters().get(Counter.ROWS.key)));
  }

  private StoredRows storeLefts() {
    List<Expression> columns = new ArrayList<>(List.of(new Literal(0L, DataTypes.LongType)));
    Trees.output(plan.left).forEach(each -> columns.add(Trees.bind(each, plan.left.output())));
    RDD<InternalRow> rows = plan.left.execute();
    return StoredInput.write(
        plan.left,
        Partitions.map(
            rows,
            UnsafeRow.class,
            (task, all) -> Iterators.each(all, UnsafeProjection.create(Scala.seq(columns))::apply)),
        columns.size(),
        plan.hasOneQuery
            ? 1
            : cluster.bucketsFor(StoredInput.estimatedBytes(plan.left), rows.getNumPartitions()));
  }

  private void search(StoredRows lefts) {
    long coveredBytes = covered.stream().mapToLong(each -> each.split().bytes()).sum();
    if (coveredBytes * DIRECT_SHARE <= manifest.dataBytes()
        || lefts.rows() > Math.max(MANY_LEFT_ROWS, manifest.rows() / 4)) {
      searchAllDirectly(lefts);
      return;
    }
    int files = manifest.files().size();
    VisibleRows visible = visibleRows();
    boolean isUsable = visible != null && visible.bitmaps().bytes() <= cluster.blockBytes();
    if (isUsable && plan.query.index.hasFilters && areFew(visible.count(), lefts.rows())) {
      searchDirectly(lefts, splits, DirectRows.visible(index, files, visible), visible);
      return;
    }
    StoredRows rest = lefts;
    for (int wanted : rounds()) {
      rest = rest == null ? null : round(rest, wanted, isUsable ? visible : null);
    }
    if (rest != null) {
      directLefts = rest.rows();
      searchDirectly(rest, covered, DirectRows.seen(index), null);
    }
    Set<Integer> unseen = visible == null ? Set.of() : visible.filesWithUnseenRows();
    searchDirectly(
        lefts,
        splits.stream().filter(each -> !isCovered(each) || unseen.contains(each.file())).toList(),
        DirectRows.unseen(index, files),
        null);
  }

  /** Null if all rows of the covered files are visible, and the index has seen them all. */
  private VisibleRows visibleRows() {
    Predicate<NumberedSplit> mayMissRows =
        each -> manifest.files().get(each.file()).mayMissRows(each.split().deletes());
    Predicate<NumberedSplit> needsScan =
        each ->
            plan.query.index.hasFilters
                || mayMissRows.test(each)
                || !manifest.files().get(each.file()).deletes().equals(each.split().deletes());
    Set<Integer> files = filesOf(covered.stream().filter(needsScan));
    if (files.isEmpty()) {
      return null;
    }
    SplitScan positions =
        plan.query
            .index
            .table
            .scan(plan.positions.execute(), plan.query.index.column)
            .orElseThrow();
    return VisibleRows.scan(
        context,
        positions,
        NumberedSplit.of(positions.splits(), manifest.numbers()).stream()
            .filter(each -> isCovered(each) && files.contains(each.file()))
            .toList(),
        filesOf(covered.stream().filter(mayMissRows)),
        index);
  }

  private static Set<Integer> filesOf(Stream<NumberedSplit> splits) {
    return splits.map(NumberedSplit::file).collect(Collectors.toSet());
  }

  /** Whether to read the pages of so many rows costs less than the index would. */
  private boolean areFew(long rows, long lefts) {
    long fetched = lefts * Math.max(1, ranking.k());
    // Then each query would score all the codes, and each task would read the whole index.
    boolean needsAllCells =
        ranking.isLimited() && rows * ProbeLimits.MAX_RANK < ranking.k() * manifest.rows();
    return rows <= manifest.bytes() / PAGE_BYTES
        || (needsAllCells && (cluster.cores() >= MANY_CORES || lefts >= MANY_QUERIES))
        || (rows <= 2 * fetched && rows * DIRECT_SHARE <= manifest.rows());
  }

  /** How many rows a left row asks for in each round. A condition may refuse some. */
  private List<Integer> rounds() {
    if (!ranking.isLimited()) {
      return List.of(Candidates.ALL);
    }
    int k = ranking.k();
    int first = plan.query.conditions().isEmpty() ? k : k + 2 + k / 4;
    int wider = Math.min(ProbeLimits.MAX_RANK, 16 * first);
    return wider > first ? List.of(first, wider) : List.of(first);
  }

  /** Adds to the pairs. Returns the left rows that still have too few, or null if none has. */
  private StoredRows round(StoredRows lefts, int wanted, VisibleRows visible) {
    FileGroups groups = FileGroups.of(covered, manifest, cluster);
    double work = (double) lefts.rows() * (double) manifest.rows() / MOST_PAIRS_PER_TASK;
    long tasks =
        Math.max(
            Math.min(cluster.cores(), lefts.rows() / LEAST_QUERIES_PER_TASK),
            Math.min(lefts.rows(), cluster.inWholeWaves((int) Math.ceil(work))));
    StoredRows candidates =
        StoredRows.write(
            StoredRows.reading(
                Rdds.ofEach(context, lefts.slices(lefts.all(), (int) tasks)),
                visible == null ? List.of(lefts) : List.of(lefts, visible.bitmaps())),
            ProbeStage.COLUMNS,
            groups.count() + lefts.buckets(),
            2,
            new ProbeStage(
                layout,
                lefts,
                index,
                groups,
                visible,
                wanted,
                lefts.bytes() / lefts.rows(),
                cluster.blockBytes(),
                Settings.kernels(),
                plan.counters()));
    StoredRows found =
        StoredRows.write(
            StoredRows.reading(
                Rdds.ofEach(context, fetchTasks(candidates, groups)), List.of(candidates)),
            PairLayout.COLUMNS,
            lefts.buckets(),
            1,
            new FetchStage(layout, candidates, lefts.buckets(), scan, index, plan.counters()));
    pairs.add(found);
    long[] proposed = candidates.counters();
    if (proposed[ProbeStage.UNANSWERED_ROWS] == 0
        && proposed[ProbeStage.COUNTED_CANDIDATES] == found.counters()[FetchStage.COUNTED_PAIRS]) {
      return null;
    }
    StoredRows rest =
        StoredRows.write(
            StoredRows.reading(
                Rdds.ofEach(context, wholeBuckets(lefts, lefts.bytes())),
                List.of(lefts, candidates, found)),
            layout.leftColumns(),
            lefts.buckets(),
            0,
            withTooFewMatches(lefts, candidates, groups.count(), found));
    return rest.rows() == 0 ? null : rest;
  }

  private List<FetchStage.Task> fetchTasks(StoredRows candidates, FileGroups groups) {
    long[] rows = candidates.bucketRows();
    double rowBytes =
        (double) candidates.bytes() / Math.max(1, candidates.rows(Slice.of(0, groups.count())));
    int cores = Math.max(1, cluster.cores() / groups.count());
    Cluster share = new Cluster(cores, cluster.blockBytes(), cluster.scale());
    List<FetchStage.Task> tasks = new ArrayList<>();
    covered.stream()
        .collect(Collectors.groupingBy(each -> groups.groupOfFile()[each.file()]))
        .forEach(
            (group, members) -> {
              int slices = rows[group] == 0 ? 0 : cluster.blocksFor(rows[group] * rowBytes);
              for (Slice slice : Slice.of(group, group + 1).split(slices)) {
                NumberedSplit.pack(members, share)
                    .forEach(some -> tasks.add(new FetchStage.Task(slice, some)));
              }
            });
    return tasks;
  }

  private static StoredRows.Writer<Slice> withTooFewMatches(
      StoredRows lefts, StoredRows candidates, int firstBucket, StoredRows found) {
    return (task, slices, output) -> {
      Slice buckets = slices.next();
      Map<Long, Long> lacking = new HashMap<>();
      candidates
          .open(Slice.of(firstBucket + buckets.fromBucket(), firstBucket + buckets.toBucket()))
          .forEachRemaining(row -> lacking.put(row.getLong(StoredRows.ID), row.getLong(1)));
      found
          .open(buckets)
          .forEachRemaining(
              pair ->
                  lacking.merge(
                      pair.getLong(StoredRows.ID), -pair.getLong(PairLayout.COUNTS), Long::sum));
      return Iterators.each(
          Iterators.filter(
              lefts.open(buckets),
              left -> lacking.getOrDefault(left.getLong(StoredRows.ID), 0L) > 0),
          left ->
              new Entry(StoredInput.bucketOf(left.getLong(StoredRows.ID), lefts.buckets()), left));
    };
  }

  /** Tasks for a pass over so many bytes, each of which has all the rows of its buckets. */
  private List<Slice> wholeBuckets(StoredRows lefts, long bytes) {
    return lefts.all().wholeBuckets(cluster.tasksFor((double) bytes));
  }

  private void searchAllDirectly(StoredRows lefts) {
    directLefts = lefts.rows();
    searchDirectly(lefts, splits, file -> WantedRows.all(), null);
  }

  private void searchDirectly(
      StoredRows lefts, List<NumberedSplit> some, DirectRows rows, VisibleRows needed) {
    if (!some.isEmpty()) {
      directFiles.addAll(filesOf(some.stream()));
      pairs.add(
          direct.run(lefts, some, rows, needed == null ? List.of() : List.of(needed.bitmaps())));
    }
  }

  private void report() {
    List<SQLMetric> metrics =
        List.of(
            plan.counters().get(Counter.DIRECT_FILES.key),
            plan.counters().get(Counter.DIRECT_ROWS.key));
    metrics.get(0).set(directFiles.size());
    metrics.get(1).set(directLefts);
    SQLMetrics.postDriverMetricUpdates(
        context, context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()), Scala.seq(metrics));
  }
}
