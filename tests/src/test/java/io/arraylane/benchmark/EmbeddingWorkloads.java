package io.arraylane.benchmark;

import static io.arraylane.benchmark.Comparison.verdict;
import static io.arraylane.benchmark.Report.format;

import com.fasterxml.jackson.databind.JsonNode;
import io.arraylane.benchmark.Comparison.Time;
import io.arraylane.benchmark.FreshRuns.Timed;
import io.arraylane.benchmark.Python.Run;
import io.arraylane.benchmark.RecallChart.Point;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Joins and k-means on real embeddings, with their goals. A peer's long run happens once. */
final class EmbeddingWorkloads implements AutoCloseable {
  /**
   * A self-join of a table's first {@code rows} rows. Python judges the neighbours of each {@code
   * stride}-th row against the exact ones.
   */
  record Search(String folder, long rows, long stride, String score, int k) {}

  static final Map<String, Consumer<EmbeddingWorkloads>> ALL = all();

  private static final String COSINE = "array_cosine_similarity(a.v, b.v)";
  private static final String DISTANCE = "array_distance(a.v, b.v)";
  private static final String BLAS = Engine.NUMPY.label;
  private static final int JUDGED_ROWS = 1000;
  private static final double SIMILAR = 0.9;
  private static final double RECALL = 0.95;
  // Two ids and a FLOAT.
  private static final int PAIR_BYTES = 20;

  private final Setup setup;
  private final Python python;
  private final Report report;
  private final RecallChart chart;
  private final Map<String, Path> tables;
  private final FreshRuns runs;
  private String workload;

  EmbeddingWorkloads(Setup setup, Python python, Report report, RecallChart chart) {
    this.setup = setup;
    this.python = python;
    this.report = report;
    this.chart = chart;
    tables = setup.embeddings();
    runs = new FreshRuns(setup, tables, () -> setup.start(Engine.ARRAYLANE));
  }

  private static Map<String, Consumer<EmbeddingWorkloads>> all() {
    Map<String, Consumer<EmbeddingWorkloads>> all = new LinkedHashMap<>();
    all.put("self-knn", EmbeddingWorkloads::selfKnn);
    all.put("partitions", EmbeddingWorkloads::partitions);
    all.put("threshold", EmbeddingWorkloads::threshold);
    all.put("deduplicate", EmbeddingWorkloads::deduplicate);
    all.put("deduplicate-call", each -> each.calls().deduplicate());
    all.put("retrieval", each -> each.calls().retrieval());
    all.put("copies", EmbeddingWorkloads::copies);
    all.put("keyed", EmbeddingWorkloads::keyed);
    all.put("composite", EmbeddingWorkloads::composite);
    all.put("all-pass", EmbeddingWorkloads::allPass);
    all.put("large-k", EmbeddingWorkloads::largeK);
    all.put("approx-texts", each -> each.approximate("texts", RECALL, 1));
    all.put("approx-tokens", each -> each.approximate("tokens", RECALL, 2));
    all.put("approx-words", each -> each.approximate("words", RECALL, 1));
    all.put("growth", EmbeddingWorkloads::growth);
    all.put("scale-model", each -> new CountWorkloads(each.setup).scaleModel());
    all.put("pairs-scored", each -> new CountWorkloads(each.setup).pairsScored());
    all.put("recalls", EmbeddingWorkloads::recalls);
    all.put("kmeans", each -> each.kmeans().besideFaiss());
    all.put("kmeans-10000", each -> each.kmeans().besideSuperKMeans());
    all.put("kmeans-mllib", each -> each.kmeans().besideMllib());
    return all;
  }

  /** Throws if an exact answer is wrong. */
  void run(String name) {
    setup.buildEmbeddings(python);
    workload = name;
    ALL.get(name).accept(this);
  }

  private CallWorkloads calls() {
    return new CallWorkloads(setup, python, report, runs);
  }

  private void selfKnn() {
    add(plainKnn(), BLAS, allPairs().get("seconds").asDouble(), 2, "");
  }

  private void partitions() {
    Timed many = plainKnn();
    Search search = search("texts", "product", 10);
    Timed few =
        runs.timeWith(nearest("texts", search, COSINE, ""), "spark.sql.shuffle.partitions", "2");
    requireExact(search, few);
    double inputAndOutput = search.rows * (384.0 * Float.BYTES + search.k * PAIR_BYTES);
    double share = many.shuffled() / inputAndOutput;
    String note = format("%.2f times input plus output (under 5, %s)", share, verdict(share < 5));
    add(many, "2 shuffle partitions", few.best(), 0.8, note);
  }

  private Timed plainKnn() {
    return exact(search("texts", "product", 10), COSINE, "");
  }

  private void threshold() {
    String sql = "SELECT count(*) FROM texts a JOIN texts b ON %s >= %s AND a.id < b.id";
    Timed ours = runs.time(sql.formatted(COSINE, SIMILAR));
    besideBlas(ours, Long.parseLong(ours.cell(0)), "pairs");
  }

  private void deduplicate() {
    String sql =
        "SELECT count(*) FROM texts a WHERE NOT EXISTS (SELECT * FROM texts b WHERE %s >= %s AND b.id < a.id)";
    Timed ours = runs.time(sql.formatted(COSINE, SIMILAR));
    besideBlas(ours, rows("texts") - Long.parseLong(ours.cell(0)), "duplicates");
  }

  private void besideBlas(Timed ours, long found, String counted) {
    JsonNode blas = allPairs();
    JsonNode range = blas.get(counted);
    require(
        range.get(0).asLong() <= found && found <= range.get(1).asLong(),
        format("numpy finds %s %s, but Arraylane %d", range, counted, found));
    add(ours, BLAS, blas.get("seconds").asDouble(), 4, format("%,d %s", found, counted));
  }

  private JsonNode allPairs() {
    return python.call("blas.all_pairs", folder("texts"), SIMILAR);
  }

  /** Both queries compute their vectors, so that they differ only in the copies. */
  private void copies() {
    String side = "(SELECT id, if(id %% 5 < %d, array_repeat(1F, 384), v) AS v FROM texts)";
    String sql = "SELECT count(*), sum(b.id) FROM %1$s a JOIN %1$s b ON nearest_by(%2$s, 10)";
    Timed ours = runs.time(sql.formatted(side.formatted(2), COSINE));
    require(Long.parseLong(ours.cell(0)) == 10 * rows("texts"), "some rows lack neighbours");
    add(ours, "No copies", runs.time(sql.formatted(side.formatted(0), COSINE)).best(), 0.7, "");
  }

  private void keyed() {
    Search search = search("texts", "keyed", 5);
    Timed ours = exact(search, COSINE, "a.key = b.key AND ");
    Run faiss = python.run("faiss.keyed", search);
    require(faiss.answer() == 1, "Faiss's recall is " + faiss.answer());
    add(ours, "Faiss flat", faiss.seconds(), 0.4, "");
  }

  private void composite() {
    String score = "0.8 * array_inner_product(a.v, b.v) + 0.2 * b.pop";
    Timed ours = exact(search("texts", "composite", 10), score, "");
    add(ours, "The plain score", plainKnn().best(), 0.5, "");
  }

  /** Nothing can be skipped, so our operator can only lose to a nested loop. */
  private void allPass() {
    String sql =
        "SELECT count(*), sum(a.id * b.id) FROM (SELECT id, %1$s AS v FROM texts WHERE id < 2000) a"
            + " JOIN (SELECT id, %1$s AS v FROM texts WHERE id < 5000) b ON %2$s < 9";
    for (int size : List.of(384, 4)) {
      String query = sql.formatted(size == 384 ? "v" : "slice(v, 1, " + size + ")", DISTANCE);
      Timed ours = runs.time(query);
      Timed sparks = runs.timeWith(query, "spark.arraylane.columnar.enabled", "false");
      requireSame(ours, sparks);
      add(ours, "Spark's join", sparks.best(), 1, "size " + size);
    }
  }

  private void largeK() {
    String sql =
        "SELECT count(*), sum(a.id * b.id) FROM texts a JOIN (SELECT * FROM texts WHERE id < 100) b ON nearest_by(%s, %d)";
    Timed large = runs.time(sql.formatted(COSINE, 100_000));
    Timed fitting = runs.time(sql.formatted(COSINE, 100));
    requireSame(large, fitting);
    add(large, "k = 100", fitting.best(), 0.8, "");
  }

  private void recalls() {
    for (double recall : List.of(0.8, 0.9, RECALL, 0.99)) {
      List<Point> points = approximate("texts", recall, 0);
      chart.add(points.get(0), points.get(1));
    }
  }

  /** Returns our point, and Faiss's. */
  private List<Point> approximate(String table, double recall, double goal) {
    Search search = search(table, table.equals("texts") ? "product" : "l2", 10);
    Timed ours = atRecall(table, search, recall);
    double measured = recallOf(search, ours);
    Run faiss = python.run("faiss.ivf", search, recall);
    String note =
        format("%s; Faiss's %.3f, %s", recallNote(measured, recall), faiss.answer(), faiss.note());
    add(ours, "Faiss FastScan", faiss.seconds(), goal, note);
    return List.of(new Point(ours.best(), measured), new Point(faiss.seconds(), faiss.answer()));
  }

  private void growth() {
    Search all = search("tokens", "l2", 10);
    Search tenth = search("tokens", all.rows / 10, "l2", 10);
    Timed large = atRecall("tokens", all, RECALL);
    Timed small = atRecall("tokens", tenth, RECALL);
    String note =
        format(
            "%.1f times as long (at most 35); the tenth's %s",
            large.best() / small.best(), recallNote(recallOf(tenth, small), RECALL));
    add(large, "A tenth of the rows", small.best(), 1 / 35.0, note);
  }

  private Timed atRecall(String table, Search search, double recall) {
    String score = search.score.equals("l2") ? DISTANCE : COSINE;
    Timed ours =
        runs.time(
            join(
                table, search, score, "nearest_by(%s, %d, %s)".formatted(score, search.k, recall)));
    require(
        Long.parseLong(ours.cell(0)) == search.rows * search.k,
        "some rows lack neighbours: there are %s pairs".formatted(ours.cell(0)));
    return ours;
  }

  private static String recallNote(double measured, double asked) {
    return format("recall %.3f (%s, %s)", measured, asked, verdict(measured >= asked));
  }

  private KMeansWorkloads kmeans() {
    return new KMeansWorkloads(setup, python, report, runs);
  }

  private Timed exact(Search search, String score, String keys) {
    Timed ours = runs.time(nearest("texts", search, score, keys));
    requireExact(search, ours);
    return ours;
  }

  private String nearest(String table, Search search, String score, String keys) {
    return join(table, search, score, "%snearest_by(%s, %d)".formatted(keys, score, search.k));
  }

  /** The count of the pairs, those that are judged, and the sum of the scores. */
  private String join(String table, Search search, String score, String condition) {
    String side =
        search.rows == rows(table)
            ? table
            : "(SELECT * FROM %s WHERE id < %d)".formatted(table, search.rows);
    return "SELECT count(*), collect_list(a.id * %d + b.id) FILTER (WHERE a.id %% %d = 0), sum(%s) FROM %s a JOIN %s b ON %s"
        .formatted(search.rows, search.stride, score, side, side, condition);
  }

  private Search search(String table, String score, int k) {
    return search(table, rows(table), score, k);
  }

  private Search search(String table, long rows, String score, int k) {
    return new Search(folder(table), rows, Math.max(1, rows / JUDGED_ROWS), score, k);
  }

  private String folder(String table) {
    return tables.get(table).toString();
  }

  private long rows(String table) {
    return python.call("tables.count", folder(table)).asLong();
  }

  private double recallOf(Search search, Timed ours) {
    return python.call("tables.recall", search, Python.parse(ours.cell(1))).asDouble();
  }

  private void requireExact(Search search, Timed ours) {
    double recall = recallOf(search, ours);
    require(recall == 1, "an exact join has the recall " + recall);
  }

  private static void requireSame(Timed one, Timed other) {
    require(one.rows().equals(other.rows()), one.rows() + " differs from " + other.rows());
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalStateException(otherwise);
    }
  }

  private void add(Timed ours, String peer, double seconds, double goal, String note) {
    String shuffle = format("shuffle %.0f MB", ours.shuffled() / 1e6);
    report.add(
        new Comparison(
            workload,
            new Time(ours.best(), 1),
            ours.first(),
            peer,
            new Time(seconds, 1),
            goal,
            note.isEmpty() ? shuffle : shuffle + "; " + note));
  }

  @Override
  public void close() {
    runs.close();
  }
}
