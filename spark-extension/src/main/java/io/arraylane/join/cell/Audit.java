package io.arraylane.join.cell;

import io.arraylane.index.Calibrator;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.join.run.JoinSide;
import io.arraylane.join.run.MatchList;
import io.arraylane.join.run.MatchListCodec;
import io.arraylane.join.run.SearchSpec;
import io.arraylane.join.run.StoredSide;
import io.arraylane.search.Hashing;
import io.arraylane.search.Ranking;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Stores what an approximate search found, measures its recall on the sample, and picks the rows
 * that must be searched again. Calibration sets the recall on average, so rows that are unlike the
 * sample, or much harder than most, are told by their own results.
 */
final class Audit {
  /** What becomes of a left row's list. Each kind has buckets of its own. */
  private enum Kind {
    /** Its matches are accepted. */
    FINAL,
    /**
     * Its last match is among the farthest. These are accepted if a sample of them found enough.
     */
    FAR,
    /**
     * It has too few matches, a selective condition, or a last match far beyond any in the sample.
     */
    AGAIN
  }

  // The promise is for the farthest 2% of the rows, and the sample tells their limit only roughly.
  private static final double PROMISED_SHARE = 0.02;
  private static final double FAR_SHARE = 0.035;
  // So many times the gap between the 90th and the 99th percentile, beyond the latter.
  private static final double OUTLIER_SPREADS = 1.5;
  private static final double ALLOWANCE = 0.15;
  // Rows are picked for what they missed, which already makes them look worse than they are.
  private static final double STANDARD_ERRORS = 1.5;
  private static final int AUDITED_ROWS = 300;

  /** Sorts lists into kinds, by the position of their last match. */
  private record Limits(int k, long far, long outlier, SelectiveRows selective)
      implements Serializable {
    Function<MatchList, Kind> kinds() {
      Predicate<UnsafeRow> isSelective = selective.test();
      return list -> {
        if (k == 0 || !list.canMatch()) {
          return Kind.FINAL;
        } else if (list.matches().size() < k || isSelective.test(list.left())) {
          return Kind.AGAIN;
        }
        long last = list.matches().get(k - 1).position();
        return last > outlier ? Kind.AGAIN : last > far ? Kind.FAR : Kind.FINAL;
      };
    }
  }

  private final SearchSpec spec;
  private final StoredSide left;
  private final StoredSide right;
  private final List<ExactAnswer> answers;
  private final StoredRows stored;
  // The buckets of final lists come first. The other kinds each have those of the left side.
  private final int finalBuckets;
  private final boolean acceptsFarRows;

  Audit(
      SearchSpec spec,
      Sample sample,
      StoredSide left,
      StoredSide right,
      RDD<MatchList> merged,
      double recall) {
    this.spec = spec;
    this.left = left;
    this.right = right;
    answers =
        sample.answers.values().stream().sorted(Comparator.comparingLong(ExactAnswer::id)).toList();
    finalBuckets = merged.getNumPartitions();
    stored = store(spec, merged, limits(spec.ranking(), sample), answers, left.rows().buckets());
    acceptsFarRows = judgeFarRows(recall);
  }

  private static Limits limits(Ranking ranking, Sample sample) {
    if (!ranking.ranks()) {
      return new Limits(0, Long.MAX_VALUE, Long.MAX_VALUE, sample.selective);
    }
    long[] positions =
        sample.queries.stream().mapToLong(Sample.Query::worstPosition).sorted().toArray();
    long far = positions[(int) ((1 - FAR_SHARE) * (positions.length - 1))];
    // By quantiles, since the sample's very worst row may itself be an outlier.
    double high = ranking.numberAt(positions[(positions.length - 1) * 99 / 100]);
    double outlier =
        high + OUTLIER_SPREADS * (high - ranking.numberAt(positions[positions.length * 9 / 10]));
    return new Limits(
        ranking.k(),
        far,
        Double.isNaN(outlier) ? Long.MAX_VALUE : ranking.position(outlier),
        sample.selective);
  }

  /** For each sampled row, one counter has its hits, and the next its kind. */
  private static StoredRows store(
      SearchSpec spec,
      RDD<MatchList> merged,
      Limits limits,
      List<ExactAnswer> answers,
      int leftBuckets) {
    int finalBuckets = merged.getNumPartitions();
    long[] ids = answers.stream().mapToLong(ExactAnswer::id).toArray();
    return StoredRows.write(
        merged,
        MatchListCodec.COLUMNS,
        finalBuckets + 2 * leftBuckets,
        2 * ids.length,
        (partition, lists, output) -> {
          MatchListCodec codec = new MatchListCodec(spec);
          Function<MatchList, Kind> kinds = limits.kinds();
          return Iterators.each(
              lists,
              list -> {
                Kind kind = kinds.apply(list);
                int sampled = Arrays.binarySearch(ids, list.leftId());
                if (sampled >= 0) {
                  output.counters[2 * sampled] += answers.get(sampled).hits(list);
                  output.counters[2 * sampled + 1] =
                      kind == Kind.FINAL ? 0 : kind == Kind.FAR ? 1 : 2;
                }
                if (kind == Kind.FINAL) {
                  return new Entry(partition, codec.write(list));
                }
                // A retry must set the same rows aside, or some would be given twice or never.
                int bucket =
                    finalBuckets
                        + (kind == Kind.FAR ? 0 : leftBuckets)
                        + StoredInput.bucketOf(list.leftId(), leftBuckets);
                output.addToChecksum(Hashing.mix(list.leftId()) + bucket);
                return new Entry(bucket, codec.write(list));
              });
        });
  }

  private Slice buckets(Kind kind) {
    int leftBuckets = left.rows().buckets();
    int first =
        kind == Kind.FINAL ? 0 : kind == Kind.FAR ? finalBuckets : finalBuckets + leftBuckets;
    return Slice.of(first, first + (kind == Kind.FINAL ? finalBuckets : leftBuckets));
  }

  /**
   * Searches exactly for some of the far rows, and compares. A few are cheaper just to search
   * again.
   */
  private boolean judgeFarRows(double recall) {
    long count = stored.rows(buckets(Kind.FAR));
    if (count <= 2 * AUDITED_ROWS) {
      return count == 0;
    }
    StoredSide audited = leftRowsOf(List.of(Kind.FAR), (double) AUDITED_ROWS / (double) count);
    Map<Long, ExactAnswer> exact =
        ExactAnswer.search(
            spec.context().forIdsOnly(), audited, right, "checking the hardest rows");
    SearchSpec lists = spec;
    Map<Long, Long> hits =
        Partitions.collect(
                Partitions.map(
                    scan(buckets(Kind.FAR)),
                    long[].class,
                    (partition, rows) -> {
                      MatchListCodec codec = new MatchListCodec(lists);
                      return Iterators.each(
                          Iterators.filter(
                              rows, row -> exact.containsKey(MatchListCodec.leftId(row))),
                          row ->
                              new long[] {
                                MatchListCodec.leftId(row),
                                exact.get(MatchListCodec.leftId(row)).hits(codec.read(row))
                              });
                    }))
            .stream()
            .collect(Collectors.toMap(each -> each[0], each -> each[1]));
    double promised = Math.min(1, PROMISED_SHARE * (double) left.rows().rows() / (double) count);
    List<ExactAnswer> farthest =
        exact.values().stream()
            .sorted(
                Comparator.comparingLong((ExactAnswer answer) -> -answer.worstPosition())
                    .thenComparingLong(ExactAnswer::id))
            .limit((long) Math.ceil(promised * exact.size()))
            .toList();
    double least = recall - ALLOWANCE;
    // A smaller group, such as queries from another data set, may hide among the very farthest.
    Calibrator.Estimate all = recallOf(farthest, hits);
    Calibrator.Estimate veryFar = recallOf(farthest.subList(0, farthest.size() / 4), hits);
    return all.recall() - STANDARD_ERRORS * all.standardError() >= least
        && veryFar.recall() + STANDARD_ERRORS * veryFar.standardError() >= least;
  }

  private static Calibrator.Estimate recallOf(List<ExactAnswer> rows, Map<Long, Long> hits) {
    return Calibrator.Estimate.of(
        rows.stream().mapToDouble(row -> hits.get(row.id())).toArray(),
        rows.stream().mapToDouble(ExactAnswer::count).toArray());
  }

  /** Stores about this share of the left rows whose lists are of these kinds. */
  private StoredSide leftRowsOf(List<Kind> kinds, double share) {
    List<Integer> firstBuckets = kinds.stream().map(kind -> buckets(kind).fromBucket()).toList();
    StoredRows lists = stored;
    StoredRows lefts = left.rows();
    Slice range = left.fairBuckets(share);
    double shareOfRange = share * lefts.buckets() / range.buckets();
    int tasks =
        spec.context()
            .cluster()
            .tasksFor((double) lefts.bytes() * range.buckets() / lefts.buckets());
    return left.subset(
        StoredRows.tasks(
            lefts.slices(range, tasks),
            List.of(lefts, lists),
            UnsafeRow.class,
            slice -> {
              LongStream.Builder wanted = LongStream.builder();
              for (int first : firstBuckets) {
                lists
                    .open(Slice.of(first + slice.firstTouched(), first + slice.lastTouched() + 1))
                    .forEachRemaining(row -> wanted.add(MatchListCodec.leftId(row)));
              }
              long[] ids =
                  wanted
                      .build()
                      .filter(id -> Hashing.fraction(Hashing.mix(id)) < shareOfRange)
                      .sorted()
                      .toArray();
              return ids.length == 0
                  ? Collections.emptyIterator()
                  : Iterators.filter(
                      lefts.open(slice), row -> Arrays.binarySearch(ids, JoinSide.id(row)) >= 0);
            }));
  }

  private RDD<UnsafeRow> scan(Slice range) {
    double bytes =
        (double) stored.bytes() * (double) stored.rows(range) / (double) Math.max(1, stored.rows());
    return stored.scan(stored.slices(range, spec.context().cluster().tasksFor(bytes)));
  }

  /** The lists that are accepted. */
  RDD<MatchList> accepted() {
    SearchSpec lists = spec;
    return Partitions.map(
        scan(Slice.of(0, buckets(acceptsFarRows ? Kind.FAR : Kind.FINAL).toBucket())),
        MatchList.class,
        (partition, rows) -> Iterators.each(rows, new MatchListCodec(lists)::read));
  }

  /** The left rows whose lists are not accepted, if there are any. */
  Optional<StoredSide> rejected() {
    List<Kind> kinds = acceptsFarRows ? List.of(Kind.AGAIN) : List.of(Kind.FAR, Kind.AGAIN);
    return kinds.stream().allMatch(kind -> stored.rows(buckets(kind)) == 0)
        ? Optional.empty()
        : Optional.of(leftRowsOf(kinds, 1));
  }

  /** What was found for the sampled rows whose lists are accepted. */
  Calibrator.Estimate recall() {
    long[] counters = stored.counters();
    int[] accepted =
        IntStream.range(0, answers.size())
            .filter(row -> counters[2 * row + 1] <= (acceptsFarRows ? 1 : 0))
            .toArray();
    return Calibrator.Estimate.of(
        Arrays.stream(accepted).mapToDouble(row -> counters[2 * row]).toArray(),
        Arrays.stream(accepted).mapToDouble(row -> answers.get(row).count()).toArray());
  }
}
