package io.arraylane;

import static io.arraylane.JoinArguments.named;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.xxhash64;

import io.arraylane.interop.SortKey;
import io.arraylane.planning.NearestJoins;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;

/**
 * The self-join that finds duplicates.
 *
 * <p>Rows with the very same vector are numbered first, by a sort. Only the first of them can stay,
 * or is needed as an earlier row, so a million copies cost the join no more than one.
 */
final class DuplicateSearch {
  // Working columns, which the result does not have.
  private static final String ORDER = "__duplicate_order";
  private static final String ROW_HASH = "__duplicate_row";
  private static final String COPY = "__duplicate_copy";

  private final Duplicate rule;
  private final String vector;
  private final List<String> keys;
  private final List<SortKey> order = new ArrayList<>();
  private final List<String> working = new ArrayList<>(List.of(COPY));
  private final Dataset<Row> numbered;
  private final Map<String, String> rightNames;

  DuplicateSearch(Dataset<?> rows, Duplicate rule) {
    JoinArguments.require(
        !rule.order.isEmpty(), "say which row is earlier, such as with orderBy(col(\"id\"))");
    this.rule = rule;
    vector = JoinArguments.vectorName(rule.vector, rows);
    keys = rule.keys.stream().map(key -> JoinArguments.columnName("on", key, rows)).toList();
    rule.order.forEach(key -> order.add(SortKey.of(key)));
    order.add(SortKey.of(xxhash64(named(vector))));
    numbered = withCopyNumbers(rows);
    rightNames = JoinArguments.suffixed(numbered, numbered);
  }

  Dataset<Row> staying() {
    Column within =
        rule.recall == null
            ? within(right(vector))
            : functions.approx_within(score(right(vector)), lit(rule.bound), rule.recall);
    Dataset<Row> originals = originals();
    return originals
        .join(originals.withColumnsRenamed(rightNames), within.and(mayMatch()), "left_anti")
        .drop(working.toArray(String[]::new));
  }

  Dataset<Row> going() {
    Column nearest = Nearest.nearestBy(score(right(vector)), 1, rule.recall);
    Column condition = nearest.and(within(right(vector))).and(mayMatch());
    Stream<String> repeated = Stream.concat(working.stream(), keys.stream()).map(rightNames::get);
    return NearestJoins.planned(
            numbered.join(originals().withColumnsRenamed(rightNames), condition))
        .drop(Stream.concat(working.stream(), repeated).toArray(String[]::new));
  }

  private Dataset<Row> withCopyNumbers(Dataset<?> rows) {
    Dataset<Row> keyed = rows.withColumn(ROW_HASH, JoinArguments.rowHash(rows));
    List<Column> sorted = new ArrayList<>();
    for (int i = 0; i < order.size(); i++) {
      keyed = keyed.withColumn(ORDER + i, order.get(i).value());
      sorted.add(order.get(i).sort(col(ORDER + i)));
      working.add(ORDER + i);
    }
    sorted.add(col(ROW_HASH));
    String vectorHash = ORDER + (order.size() - 1);
    Stream<String> equal = Stream.concat(Stream.of(vectorHash, vector), keys.stream());
    WindowSpec copies =
        Window.partitionBy(equal.map(JoinArguments::named).toArray(Column[]::new))
            .orderBy(sorted.toArray(Column[]::new));
    return keyed.withColumn(COPY, row_number().over(copies)).drop(ROW_HASH);
  }

  private Dataset<Row> originals() {
    Column matchesItself =
        keys.stream().map(key -> named(key).isNotNull()).reduce(within(named(vector)), Column::and);
    return numbered.where(col(COPY).equalTo(1).or(not(matchesItself.eqNullSafe(true))));
  }

  /** Whether the right row is earlier, and has the same keys. */
  private Column mayMatch() {
    Column earlier = right(COPY).lt(col(COPY));
    for (int i = order.size() - 1; i >= 0; i--) {
      Column theirs = right(ORDER + i);
      Column ours = col(ORDER + i);
      earlier = order.get(i).precedes(theirs, ours).or(theirs.eqNullSafe(ours).and(earlier));
    }
    return keys.stream().map(key -> named(key).equalTo(right(key))).reduce(earlier, Column::and);
  }

  private Column score(Column other) {
    return rule.isSimilarity
        ? functions.array_cosine_similarity(named(vector), other)
        : functions.array_distance(named(vector), other);
  }

  private Column within(Column other) {
    return rule.isSimilarity ? score(other).geq(rule.bound) : score(other).leq(rule.bound);
  }

  private Column right(String name) {
    return named(rightNames.get(name));
  }
}
