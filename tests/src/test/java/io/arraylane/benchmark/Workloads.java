package io.arraylane.benchmark;

import static io.arraylane.benchmark.Engine.ARRAYLANE;
import static io.arraylane.benchmark.Engine.DUCKDB;
import static io.arraylane.benchmark.Engine.NUMPY;
import static io.arraylane.benchmark.Engine.SPARK;

import io.arraylane.benchmark.Workload.Entry;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Every workload, with its goals. */
final class Workloads {
  static final int KNN_QUERIES = 500;

  private static final Set<String> NOT_SCANS = Set.of("knn", "cached", "planning");

  private Workloads() {}

  static List<Workload> of(long rows) {
    Table t = Table.gaussian("t", rows, 768, "FLOAT");
    String ours = "array(" + t.query("F") + ")";
    String ducks = "[" + t.query("") + "]::FLOAT[768]";
    String transform = "SELECT sum(array_max(%s(v, x -> x * w + 1F))) FROM t";
    String centroids = "SELECT sum(c[0]), sum(c[767]) FROM (SELECT %s AS c FROM t GROUP BY g)";
    String cache = "CACHE TABLE cached AS SELECT * FROM t WHERE id % 5 = 0";
    Table ragged =
        new Table(
            "ragged",
            10 * rows,
            4,
            "slice(transform(sequence(1, 8), i -> float(randn(1))), 1, int(rand(4) * 9))");
    return Stream.of(
            new Workload(
                "score",
                t,
                new Entry(ARRAYLANE, score("array", t, "t"), 0),
                new Entry(SPARK, score("vector", t, "t"), 2.5),
                new Entry(
                    DUCKDB,
                    "SELECT sum(abs(array_cosine_similarity(v::FLOAT[768], %s))) FROM t"
                        .formatted(ducks),
                    2.25),
                new Entry(Engine.READ, "", 0)),
            new Workload(
                "topk",
                t,
                new Entry(
                    ARRAYLANE,
                    "SELECT id FROM t ORDER BY array_distance(v, %s) LIMIT 10".formatted(ours),
                    0),
                new Entry(
                    SPARK,
                    "SELECT id FROM t ORDER BY vector_l2_distance(v, %s) LIMIT 10".formatted(ours),
                    3.5),
                new Entry(
                    DUCKDB,
                    "SELECT id FROM t ORDER BY array_distance(v::FLOAT[768], %s) LIMIT 10"
                        .formatted(ducks),
                    2.5)),
            new Workload(
                "transform",
                t,
                new Entry(ARRAYLANE, transform.formatted("list_transform"), 0),
                new Entry(SPARK, transform.formatted("transform"), 6),
                new Entry(
                    DUCKDB,
                    "SELECT sum(list_max(list_transform(v, lambda x: x * w + 1::FLOAT))) FROM t",
                    3.5)),
            new Workload(
                "centroids",
                t,
                new Entry(ARRAYLANE, centroids.formatted("avg(v::FLOAT[768])"), 0),
                new Entry(SPARK, centroids.formatted("vector_avg(v)"), 2.5)),
            knn(t),
            new Workload(
                "cached",
                t,
                new Entry(ARRAYLANE, cache, score("array", t, "cached"), 1, null, 0),
                new Entry(SPARK, cache, score("vector", t, "cached"), 1, null, 1.5)),
            sameSql("scan", t, "SELECT sum(v[0] * w) FROM t", 1),
            shape(Table.gaussian("tenth", rows / 10, 768, "FLOAT")),
            shape(Table.gaussian("size3", 10 * rows, 3, "FLOAT")),
            shape(Table.gaussian("size128", rows, 128, "FLOAT")),
            shape(Table.gaussian("size1536", rows / 10, 1536, "FLOAT")),
            shape(Table.gaussian("doubles", rows / 10, 768, "DOUBLE")),
            shape(
                new Table(
                    "nulls", rows / 5, 768, "if(rand(5) < 0.1, NULL, %s)".formatted(t.vector()))),
            shape(Table.fromPyarrow("pyarrow", rows / 5, 768)),
            sameSql(
                "ragged",
                ragged,
                "SELECT sum(array_max(transform(v, x -> x * w + 1F))) FROM ragged",
                1),
            sameSql(
                "ragged-scan", ragged, "SELECT sum(size(v)), sum(get(v, 0) * w) FROM ragged", 1),
            sameSql(
                "planning",
                t,
                "EXPLAIN SELECT a.g, concat('g', b.g), sum(a.v[0] * b.w), rank() OVER (ORDER BY a.g) FROM t a JOIN t b ON a.id = b.g"
                    + " WHERE size(filter(a.v, x -> x > 0)) > 9 AND a.w > (SELECT avg(w) FROM t) GROUP BY a.g, b.g ORDER BY 3 LIMIT 5",
                1 / 1.05))
        .map(each -> NOT_SCANS.contains(each.name()) ? each : each.withFloor())
        .toList();
  }

  private static String score(String prefix, Table table, String source) {
    // Spark's function takes only floats.
    String vector =
        prefix.equals("vector") && table.name().equals("doubles") ? "v::ARRAY<FLOAT>" : "v";
    return "SELECT sum(abs(%s_cosine_similarity(%s, array(%s)))) FROM %s"
        .formatted(prefix, vector, table.query("F"), source);
  }

  private static Workload shape(Table table) {
    return new Workload(
        table.name(),
        table,
        new Entry(ARRAYLANE, score("array", table, table.name()), 0),
        new Entry(SPARK, score("vector", table, table.name()), 1));
  }

  private static Workload sameSql(String name, Table table, String sql, double goal) {
    return new Workload(name, table, new Entry(ARRAYLANE, sql, 0), new Entry(SPARK, sql, goal));
  }

  /** The peers get fewer pairs, and DuckDB and numpy get them in memory. Rates are compared. */
  private static Workload knn(Table t) {
    long fifth = t.rows() / 5;
    return new Workload(
        "knn",
        t,
        new Entry(
            ARRAYLANE,
            null,
            nearest("array", KNN_QUERIES, t.rows()),
            (double) KNN_QUERIES * t.rows(),
            null,
            0),
        new Entry(
            SPARK,
            null,
            nearest("vector", 10, fifth),
            10.0 * fifth,
            nearest("array", 10, fifth),
            0),
        new Entry(
            DUCKDB,
            "CREATE OR REPLACE TABLE m AS SELECT id, v::FLOAT[768] AS v FROM t WHERE id < " + fifth,
            "SELECT sum(list_sum(ids)) FROM (SELECT max_by(b.id, array_inner_product(a.v, b.v), 10) AS ids FROM m a, m b WHERE a.id < 50 GROUP BY a.id)",
            50.0 * fifth,
            nearest("array", 50, fifth),
            15),
        new Entry(
            NUMPY,
            null,
            String.valueOf(fifth),
            (double) KNN_QUERIES * fifth,
            nearest("array", KNN_QUERIES, fifth),
            0.5));
  }

  private static String nearest(String prefix, int queries, long rows) {
    return "SELECT sum(b.id) FROM (SELECT * FROM t WHERE id < %d) a JOIN (SELECT * FROM t WHERE id < %d) b EXACT NEAREST 10 BY SIMILARITY %s_inner_product(a.v, b.v)"
        .formatted(queries, rows, prefix);
  }
}
