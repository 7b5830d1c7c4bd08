package io.arraylane.join.run;

import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.join.plan.SideSize;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Jobs;
import io.arraylane.shuffle.StoredRows;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;

/**
 * Turns final match lists into pairs. If the right payloads are wide, the matches do not hold them.
 * The pairs and the payloads are then shuffled by the right row's id, and sorted so that each
 * payload comes just before its pairs.
 */
public final class RowFetch {
  // The first column is twice the right id for a payload, and one more for a pair.
  private static final int PAYLOAD = 1;
  private static final int SCORE = 2;
  private static final int RANK = 3;
  private static final int COLUMNS = 4;

  private RowFetch() {}

  /** {@code right} may be null if the matches hold their payloads. */
  public static RDD<Pair> pairs(SearchStage.Matches matches, StoredSide right) {
    SearchSpec spec = matches.spec();
    boolean isOuter = spec.context().search().outer();
    if (!spec.carriesRight() && spec.expressions().showsRight()) {
      return fetch(matches, right);
    }
    return Partitions.map(
        matches.lists(),
        Pair.class,
        (partition, lists) ->
            Iterators.flatten(
                lists,
                list ->
                    eachPair(
                        list,
                        isOuter,
                        (match, rank) ->
                            match == null
                                ? new Pair(list.left(), null, null, 0)
                                : new Pair(list.left(), match.right(), match.score(), rank))));
  }

  /**
   * Calls {@code make} for each match and its rank, or with null and 0 for an unmatched row of an
   * outer join.
   */
  private static <T> Iterator<T> eachPair(
      MatchList list, boolean isOuter, BiFunction<MatchList.Match, Integer, T> make) {
    List<MatchList.Match> matches =
        list.matches().isEmpty() && isOuter ? Collections.singletonList(null) : list.matches();
    int[] rank = {0};
    return Iterators.each(
        matches.iterator(), match -> make.apply(match, match == null ? 0 : ++rank[0]));
  }

  private static RDD<Pair> fetch(SearchStage.Matches matches, StoredSide right) {
    JoinContext context = matches.spec().context();
    Cluster cluster = context.cluster();
    SideSize size = right.size();
    int buckets =
        Math.min(
            Cluster.MAX_BUCKETS,
            Math.max(
                matches.lists().getNumPartitions(),
                cluster.tasksFor((double) size.rows() * size.payloadBytes())));
    List<StoredRows> stored =
        Jobs.describing(
            right.rows().context(),
            Progress.of("fetching the columns of the matches"),
            () -> List.of(storePairs(matches, buckets), storePayloads(right, cluster, buckets)));
    int leftFields = context.expressions().left().payload().size();
    int rightFields = right.side().payload().size();
    return SortedShuffle.read(
        stored,
        COLUMNS,
        null,
        cluster,
        Pair.class,
        rows -> {
          UnsafeRow[] payload = {null};
          Iterator<UnsafeRow> pairs =
              Iterators.filter(
                  rows,
                  row -> {
                    boolean isPair = row.getLong(StoredRows.ID) % 2 != 0;
                    payload[0] = isPair ? payload[0] : row.getStruct(PAYLOAD, rightFields).copy();
                    return isPair;
                  });
          return Iterators.each(
              pairs,
              row ->
                  new Pair(
                      row.getStruct(PAYLOAD, leftFields),
                      row.getInt(RANK) == 0 ? null : payload[0],
                      row.isNullAt(SCORE) ? null : row.getDouble(SCORE),
                      row.getInt(RANK)));
        });
  }

  /** A left row's pairs go to several tasks, so a retry must choose the same matches, or fail. */
  private static StoredRows storePairs(SearchStage.Matches matches, int buckets) {
    boolean isOuter = matches.spec().context().search().outer();
    PairExpressions expressions = matches.spec().expressions();
    // Ties beyond k depend on the order of the rows, and the operator above drops them.
    boolean isRepeatable = !matches.spec().ranking().keepsTies();
    return StoredRows.write(
        matches.lists(),
        COLUMNS,
        buckets,
        0,
        (partition, lists, output) -> {
          UnsafeRowWriter writer = new UnsafeRowWriter(COLUMNS);
          UnsafeProjection toShown = expressions.toShownLeft();
          return Iterators.flatten(
              Iterators.each(lists, list -> list.withLeft(toShown.apply(list.left()))),
              list ->
                  eachPair(
                      list,
                      isOuter,
                      (match, rank) -> {
                        long id = match == null ? list.leftId() : match.rightId();
                        output.addToChecksum(isRepeatable ? Hashing.mix(list.leftId()) + id : 0);
                        return new Entry(
                            Hashing.part(id, buckets),
                            write(
                                writer,
                                2 * id + 1,
                                list.left(),
                                match == null ? null : match.score(),
                                rank));
                      }));
        });
  }

  private static StoredRows storePayloads(StoredSide right, Cluster cluster, int buckets) {
    JoinSide side = right.side();
    return StoredRows.write(
        right.rows().scan(cluster),
        COLUMNS,
        buckets,
        0,
        (partition, rows, output) -> {
          UnsafeRowWriter writer = new UnsafeRowWriter(COLUMNS);
          return Iterators.each(
              rows,
              row ->
                  new Entry(
                      Hashing.part(JoinSide.id(row), buckets),
                      write(writer, 2 * JoinSide.id(row), side.payload(row), null, 0)));
        });
  }

  private static UnsafeRow write(
      UnsafeRowWriter writer, long sortKey, UnsafeRow payload, Double score, int rank) {
    writer.reset();
    writer.zeroOutNullBytes();
    writer.write(StoredRows.ID, sortKey);
    writer.write(PAYLOAD, payload);
    if (score == null) {
      writer.setNullAt(SCORE);
    } else {
      writer.write(SCORE, score.doubleValue());
    }
    writer.write(RANK, rank);
    return writer.getRow();
  }
}
