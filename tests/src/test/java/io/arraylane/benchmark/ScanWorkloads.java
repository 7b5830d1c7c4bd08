package io.arraylane.benchmark;

import io.arraylane.benchmark.Comparison.Time;
import io.arraylane.benchmark.FreshRuns.Timed;
import io.arraylane.benchmark.Python.Run;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.StoreFileSystem;
import io.arraylane.testing.TestSpark;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Algebra, table formats and writing, on real embeddings, with their goals. */
final class ScanWorkloads implements AutoCloseable {
  static final Map<String, Consumer<ScanWorkloads>> ALL = all();

  private static final float[][] MATRIX = gaussian(64, 384);
  private static final String QUERY = literal(MATRIX[0]);
  private static final String SCORE =
      "SELECT sum(abs(array_cosine_similarity(%s, " + QUERY + "))) FROM %s";
  private static final String PRODUCT =
      "SELECT sum(abs(array_inner_product(v, " + QUERY + "))) FROM tokens";
  private static final String GROUPS =
      "SELECT sum(array_norm(c)) FROM (SELECT avg(v) AS c FROM tokens GROUP BY id %% %d)";

  /** {@code prefix} comes before the names of the table's columns. */
  private record Format(String name, String table, String prefix, Run expected, double goal) {}

  private final Setup setup;
  private final Python python;
  private final Report report;
  private final Map<String, Path> tables;
  private final Path scratch = TestSpark.newFolder();
  private final FreshRuns runs;
  private final FreshRuns stock;
  private String workload;

  ScanWorkloads(Setup setup, Python python, Report report) {
    this.setup = setup;
    this.python = python;
    this.report = report;
    tables = setup.embeddings();
    runs = new FreshRuns(setup, tables, () -> setup.start(Engine.ARRAYLANE));
    stock = new FreshRuns(setup, tables, () -> setup.start(Engine.FLOOR));
  }

  private static Map<String, Consumer<ScanWorkloads>> all() {
    Map<String, Consumer<ScanWorkloads>> all = new LinkedHashMap<>();
    all.put("fold", ScanWorkloads::fold);
    all.put("arithmetic", ScanWorkloads::arithmetic);
    all.put("matmul", ScanWorkloads::matmul);
    all.put("hamming", ScanWorkloads::hamming);
    all.put("groups", ScanWorkloads::groups);
    all.put("polars", ScanWorkloads::polars);
    all.put("store", ScanWorkloads::store);
    all.put("write", ScanWorkloads::write);
    all.put("formats", ScanWorkloads::formats);
    return all;
  }

  /** Throws if an answer differs from the peer's. */
  void run(String name) {
    setup.buildEmbeddings(python);
    workload = name;
    ALL.get(name).accept(this);
  }

  private void fold() {
    Timed idiom =
        runs.time(
            "SELECT sum(abs(aggregate(zip_with(v, %s, (x, y) -> x * y), 0D, (s, x) -> s + x))) FROM tokens"
                .formatted(QUERY));
    agreeing(idiom, "array_inner_product", answer(runs.time(PRODUCT)), 0.5);
  }

  private void arithmetic() {
    String sql = "SELECT sum(array_norm(0.7 * slice(v, 1, 128) + 0.3 * %s)) FROM tokens";
    add(
        runs.time(sql.formatted(literal(Arrays.copyOf(MATRIX[0], 128)))),
        "The score",
        score().best(),
        0.7);
  }

  private void matmul() {
    Timed ours =
        runs.time(
            "SELECT sum(array_norm(array_matmul('%s'::FLOAT[384][64], v))) FROM tokens"
                .formatted(Arrays.deepToString(MATRIX)));
    agreeing(ours, "pyarrow and numpy", python.run("scans.matmul", folder("tokens"), MATRIX), 1);
  }

  private void hamming() {
    Timed ours =
        runs.time(
            "WITH t AS (SELECT id, array_to_bits(v) AS bits FROM texts) SELECT sum(%s), sum(b.id) FROM t a JOIN t b ON nearest_by(%1$s, 10)"
                .formatted("array_hamming_distance(a.bits, b.bits)"));
    agreeing(ours, "Faiss binary flat", python.run("faiss.hamming", folder("texts"), 10), 0.5);
  }

  private void groups() {
    Timed few = runs.time(GROUPS.formatted(100));
    add(few, "The score", score().best(), 0.75);
    workload = "many-groups";
    add(runs.time(GROUPS.formatted(10_000)), "100 groups", few.best(), 0.6);
  }

  private void polars() {
    agreeing(
        runs.time(PRODUCT), "Polars", python.run("scans.polars", folder("tokens"), MATRIX[0]), 1.5);
  }

  private void store() {
    try (FreshRuns remote =
        new FreshRuns(
            setup,
            Map.of(),
            () -> {
              SqlWorker worker = setup.start(Engine.ARRAYLANE);
              worker.run("SET fs.store.impl = " + StoreFileSystem.class.getName());
              worker.run(Setup.view("tokens", Path.of("store:" + folder("tokens"))));
              return worker;
            })) {
      agreeing(remote.time(SCORE.formatted("v", "tokens")), "The local path", answer(score()), 0.8);
    }
  }

  private void write() {
    Path ours = scratch.resolve("ours");
    Timed timed =
        runs.time(
            "INSERT OVERWRITE DIRECTORY %s USING parquet SELECT id, list_transform(v, x -> x * 2F) AS v FROM tokens"
                .formatted(Setup.quoted(ours)));
    String ducks = Setup.quoted(scratch.resolve("ducks"));
    try (FreshRuns duck = new FreshRuns(setup, Map.of(), () -> setup.start(Engine.DUCKDB))) {
      Timed theirs =
          duck.time(
              "COPY (SELECT id, list_transform(v, lambda x: x * 2::FLOAT) AS v FROM read_parquet(%s)) TO %s (FORMAT parquet, PER_THREAD_OUTPUT, OVERWRITE)"
                  .formatted(Setup.quoted(tables.get("tokens").resolve("*.parquet")), ducks));
      String digest = "SELECT sum(id * list_sum(v)) FROM read_parquet(%s || '/*.parquet')";
      requireClose(
          answer(duck.once(digest.formatted(Setup.quoted(ours)))),
          answer(duck.once(digest.formatted(ducks))));
      add(timed, Engine.DUCKDB.label, theirs.best(), 3);
    }
  }

  /**
   * On the newest Spark that has both formats. Each table is measured above its own {@link Floor},
   * since how a format lists its files is not ours to change.
   */
  private void formats() {
    Path warehouse = scratch.resolve("warehouse");
    Map<String, Path> lake = Map.of("tokens", tables.get("tokens"));
    try (FreshRuns formats =
        new FreshRuns(setup, lake, () -> setup.startWithTableFormats(warehouse))) {
      String plain = "parquet.`%s`".formatted(scratch.resolve("plain"));
      String nested = "parquet.`%s`".formatted(scratch.resolve("nested"));
      String delta = "delta.`%s`".formatted(scratch.resolve("delta"));
      String mapped = "delta.`%s`".formatted(scratch.resolve("mapped"));
      Stream.of(
              "INSERT OVERWRITE DIRECTORY %s USING parquet TABLE tokens"
                  .formatted(Setup.quoted(scratch.resolve("plain"))),
              "INSERT OVERWRITE DIRECTORY %s USING parquet SELECT struct(id, v) AS s FROM tokens"
                  .formatted(Setup.quoted(scratch.resolve("nested"))),
              "CREATE TABLE %s USING delta AS TABLE tokens".formatted(delta),
              "CREATE TABLE %s USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = true, 'delta.columnMapping.mode' = 'name') AS TABLE tokens"
                  .formatted(mapped),
              "DELETE FROM %s WHERE id %% 100 = 0".formatted(mapped),
              "CREATE TABLE ice.db.tokens USING iceberg AS TABLE tokens")
          .forEach(formats::once);
      Timed whole = formats.time(SCORE.formatted("v", plain));
      Run kept = answer(formats.once(SCORE.formatted("v", plain + " WHERE id % 100 > 0")));
      double plainSeconds = floor(formats, "id", plain).above(whole.best());
      for (Format format :
          List.of(
              new Format("struct", nested, "s.", answer(whole), 0.8),
              new Format("delta", delta, "", answer(whole), 0.8),
              new Format("delta-deletes", mapped, "", kept, 0.7),
              new Format("iceberg", "ice.db.tokens", "", answer(whole), 0.6))) {
        Timed ours = formats.time(SCORE.formatted(format.prefix() + "v", format.table()));
        requireClose(answer(ours), format.expected());
        Floor floor = floor(formats, format.prefix() + "id", format.table());
        report.add(
            new Comparison(
                format.name() + ", above the floor",
                new Time(floor.above(ours.best()), 1),
                ours.first(),
                "Plain Parquet, above its floor",
                new Time(plainSeconds, 1),
                format.goal(),
                Report.format("%.3f s in all. %s", ours.best(), floor)));
      }
    }
  }

  private static Floor floor(FreshRuns in, String id, String table) {
    Timed timed = in.time("SELECT sum(%s) FROM %s".formatted(id, table));
    return new Floor(timed.first(), timed.best());
  }

  private Floor floorOfTokens() {
    Floor floor = floor(stock, "id", "tokens");
    // Its compiler would take time from the next run.
    stock.close();
    return floor;
  }

  private Timed score() {
    return runs.time(SCORE.formatted("v", "tokens"));
  }

  private String folder(String table) {
    return tables.get(table).toString();
  }

  private static Run answer(Timed timed) {
    return new Run(timed.best(), Double.parseDouble(timed.cell(0)), "");
  }

  private static void requireClose(Run ours, Run theirs) {
    if (!(Math.abs(ours.answer() - theirs.answer()) <= 1e-5 * Math.abs(theirs.answer()))) {
      throw new IllegalStateException(ours + " differs from " + theirs);
    }
  }

  private void agreeing(Timed ours, String peer, Run theirs, double goal) {
    requireClose(answer(ours), theirs);
    add(ours, peer, theirs.seconds(), goal);
  }

  private void add(Timed ours, String peer, double seconds, double goal) {
    report.add(
        new Comparison(
            workload,
            new Time(ours.best(), 1),
            ours.first(),
            peer,
            new Time(seconds, 1),
            goal,
            workload.equals("hamming") ? "" : floorOfTokens().toString()));
  }

  private static float[][] gaussian(int rows, int size) {
    Random random = new Random(3);
    float[][] matrix = new float[rows][size];
    for (float[] row : matrix) {
      for (int i = 0; i < size; i++) {
        row[i] = (float) random.nextGaussian();
      }
    }
    return matrix;
  }

  private static String literal(float[] vector) {
    return "'%s'::FLOAT[%d]".formatted(Arrays.toString(vector), vector.length);
  }

  @Override
  public void close() {
    runs.close();
    stock.close();
  }
}
