package io.arraylane.vectorindex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;

/**
 * An indexed table that goes through a random history. After each step, a search with a recall is
 * compared with exact arithmetic on the rows that a plain scan gives.
 */
final class TableModel {
  static final long SEED = Long.getLong("seed", 1);

  private static final int K = 5;
  private static final int QUERIES = 40;
  private static final int FIRST_ROWS = 10_000;

  /** Runs a statement, and gives its rows as text. */
  interface Session {
    List<String> run(String sql);
  }

  private record Restriction(String sql, LongPredicate passes) {}

  private static final List<Restriction> FILTERS =
      List.of(
          new Restriction("true", id -> true),
          new Restriction("id % 10000 = 4321", id -> id % 10_000 == 4321),
          new Restriction("true", id -> true),
          new Restriction("id % 3 = 0", id -> id % 3 == 0),
          new Restriction("part = 1", id -> id % 2 == 1),
          // These rows lie together, and far from most queries.
          new Restriction("id % 31 = 7", id -> id % 31 == 7),
          new Restriction("id % 997 = 5", id -> id % 997 == 5));

  final Random random = new Random(SEED);
  final String table;
  String column = "v";

  private final Session ours;
  private final Session stock;
  private final Map<Long, double[]> queries;
  private final List<String> history = new ArrayList<>();
  private long nextId = FIRST_ROWS;
  private int checks;
  private double recalls;

  TableModel(String table, Session ours, Session stock) {
    this.table = table;
    this.ours = ours;
    this.stock = stock;
    ours.run(
        "CREATE OR REPLACE TEMP VIEW queries AS SELECT id, %s AS v FROM range(0, %d, 1, 1)"
            .formatted(vector("id", -1), QUERIES));
    queries = vectors("SELECT id, v FROM queries");
  }

  /** In 31 clusters. */
  static String vector(String id, int version) {
    return "transform(sequence(1, 12), i -> float((hash(%s %% 31, i) + 0.6 * hash(%1$s, i, %d)) / 2E9))"
        .formatted(id, version);
  }

  static String firstRows() {
    return rows(0, FIRST_ROWS, 0, "v");
  }

  private static String rows(long from, long to, int version, String column) {
    return "SELECT id, if(id %% 101 = 0, NULL, %s) AS %s, int(id %% 2) AS part FROM range(%d, %d, 1, 2)"
        .formatted(vector("id", version), column, from, to);
  }

  /** Of which the first {@code old} have ids that the table may hold. */
  String newRows(int old, int fresh) {
    nextId += fresh;
    return rows(nextId - fresh - old, nextId, random.nextInt(), column);
  }

  /** About one row in so many, and another set each time. */
  String oneIn(int count) {
    return "pmod(hash(id, %d), %d) = 0".formatted(random.nextInt(), count);
  }

  /** In either session. */
  List<String> change(String sql) {
    boolean isStock = random.nextBoolean();
    history.add((isStock ? "stock: " : "") + sql);
    List<String> rows = (isStock ? stock : ours).run(sql.replace("$t", table));
    (isStock ? ours : stock).run("REFRESH TABLE " + table);
    return rows;
  }

  List<String> run(String sql) {
    history.add(sql);
    return ours.run(sql.replace("$t", table));
  }

  void refresh() {
    run("REFRESH VECTOR INDEX i ON $t");
    assertThat(run("SHOW VECTOR INDEXES ON $t").get(0))
        .matches("i \\| \\w+ \\| l2 \\| \\d+ \\| 0 .*");
  }

  /** Takes each step once, in a random order. */
  void follow(Runnable... steps) {
    List<Runnable> shuffled = new ArrayList<>(List.of(steps));
    Collections.shuffle(shuffled, random);
    for (Runnable step : shuffled) {
      step.run();
      check(table);
    }
    assertThat(recalls / checks).as("mean recall").isGreaterThanOrEqualTo(0.95);
  }

  String search(String source, String filter) {
    return "SELECT q.id, t.id, array_distance(q.v, t.%s) FROM queries q JOIN (SELECT * FROM %s WHERE %s) t ON nearest_by(array_distance(q.v, t.%1$s), %d, 0.95)"
        .formatted(column, source, filter, K);
  }

  /** {@code source} is the table, or a version of it. */
  void check(String source) {
    check(source, FILTERS.get(checks % FILTERS.size()));
  }

  void checkUnfiltered(String source) {
    check(source, FILTERS.get(0));
  }

  private void check(String source, Restriction filter) {
    String sql = search(source, filter.sql);
    String context = "seed %d, %s, after%n%s".formatted(SEED, sql, String.join("\n", history));
    assertThat(ours.run("EXPLAIN " + sql).get(0)).as(context).contains("ArraylaneIndexSearch");
    Map<Long, double[]> live =
        vectors("SELECT id, %s FROM %s WHERE %1$s IS NOT NULL".formatted(column, source));
    live.keySet().removeIf(id -> !filter.passes.test(id));
    Map<Long, List<String[]>> matches =
        ours.run(sql).stream()
            .map(row -> row.split(" \\| "))
            .collect(Collectors.groupingBy(row -> Long.parseLong(row[0])));
    int k = Math.min(K, live.size());
    long hits = 0;
    for (Map.Entry<Long, double[]> query : queries.entrySet()) {
      List<String[]> found = matches.getOrDefault(query.getKey(), List.of());
      assertThat(found.stream().map(row -> row[1])).as(context).hasSize(k).doesNotHaveDuplicates();
      double[] best =
          live.values().stream()
              .mapToDouble(row -> distance(query.getValue(), row))
              .sorted()
              .toArray();
      for (String[] match : found) {
        double[] row = live.get(Long.parseLong(match[1]));
        assertThat(row).as("row %s is live; %s", match[1], context).isNotNull();
        double distance = distance(query.getValue(), row);
        assertThat(Double.parseDouble(match[2])).as(context).isCloseTo(distance, within(1e-5));
        hits += distance <= best[k - 1] ? 1 : 0;
      }
    }
    double recall = k == 0 ? 1 : (double) hits / (k * QUERIES);
    assertThat(recall).as(context).isGreaterThan(0.88);
    recalls += recall;
    checks++;
  }

  private Map<Long, double[]> vectors(String sql) {
    Map<Long, double[]> vectors = new HashMap<>();
    for (String row : ours.run(sql)) {
      String[] cells = row.split("[\\[\\]|, ]+");
      vectors.put(
          Long.parseLong(cells[0]),
          Arrays.stream(cells).skip(1).mapToDouble(Double::parseDouble).toArray());
    }
    return vectors;
  }

  private static double distance(double[] one, double[] other) {
    double square = 0;
    for (int i = 0; i < one.length; i++) {
      square += (one[i] - other[i]) * (one[i] - other[i]);
    }
    return Math.sqrt(square);
  }
}
