package io.arraylane.benchmark;

import static io.arraylane.benchmark.Report.format;

import com.fasterxml.jackson.databind.JsonNode;
import io.arraylane.benchmark.Comparison.Time;
import io.arraylane.benchmark.FreshRuns.Timed;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.StoreFileSystem;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;

/** The vector index on {@code tokens}, beside Lance: its build, a batch, and one query. */
record IndexWorkloads(Setup setup, Python python, Report report) {
  static final String NAME = "index";

  private static final String LANCE = "Lance IVF_RQ";
  private static final double RECALL = 0.95;
  private static final double VECTOR_BYTES = 500_000 * 384.0 * Float.BYTES;

  // The ids of the queries that Python judges are the multiples of 1,000.
  private static final String BATCH =
      "SELECT collect_list(array(q.id, t.id)) FILTER (WHERE q.id % 1000 = 0), count(*)"
          + " FROM queries q JOIN tokens t ON nearest_by(array_cosine_similarity(q.v, t.v), 10, "
          + RECALL
          + ")";

  void run() throws IOException {
    setup.buildEmbeddings(python);
    Path scratch = Files.createTempDirectory(setup.data(), NAME);
    try {
      run(scratch, linked(setup.embeddings().get("tokens"), scratch.resolve("tokens")));
    } finally {
      FileUtils.deleteDirectory(scratch.toFile());
    }
  }

  /** The other workloads must not find an index in their table. */
  private static Path linked(Path table, Path copy) throws IOException {
    Files.createDirectory(copy);
    try (DirectoryStream<Path> files = Files.newDirectoryStream(table, "*.parquet")) {
      for (Path file : files) {
        Files.createLink(copy.resolve(file.getFileName()), file);
      }
    }
    return copy;
  }

  private void run(Path scratch, Path tokens) throws IOException {
    Path queries = scratch.resolve("queries");
    List<String> searches = new ArrayList<>();
    python
        .call("lance.write_queries", tokens.toString(), queries.toString())
        .forEach(query -> searches.add(search(query)));
    JsonNode lance =
        python.call("lance.ivf_rq", tokens.toString(), scratch.resolve("lance").toString(), RECALL);
    try (FreshRuns runs =
        new FreshRuns(
            setup,
            Map.of("tokens", tokens, "queries", queries),
            () -> setup.start(Engine.ARRAYLANE))) {
      build(runs, tokens, lance.get("build").asDouble());

      Timed batch = runs.time(BATCH);
      double recall =
          python.call("lance.recall", tokens.toString(), Python.parse(batch.cell(0))).asDouble();
      if (recall < RECALL
          || !batch.cell(1).equals(runs.once("SELECT 10 * count(*) FROM queries").cell(0))) {
        throw new IllegalStateException(
            format("%s pairs, at a recall of %.3f", batch.cell(1), recall));
      }
      String note = format("recall %.3f; Lance: %s", recall, lance.get("note").asText());
      add("index-batch", batch, LANCE, lance.get("batch").asDouble(), 10, note);

      Timed one = runs.time(searches.get(0));
      add("index-one", one, LANCE, lance.get("one").asDouble(), 0, "");
      add(
          "index-one",
          one,
          "SELECT max(id)",
          runs.time("SELECT max(id) FROM tokens").best(),
          1 / 3.0,
          "");
    }
    Path tenth = scratch.resolve("tenth");
    python.call("lance.write_tenth", tokens.toString(), tenth.toString());
    countBytes(tokens, tenth, searches);
  }

  private static String search(JsonNode query) {
    List<String> elements = new ArrayList<>();
    query.forEach(element -> elements.add(element.floatValue() + "F"));
    return "SELECT id FROM search(TABLE(tokens), 'v', array(%s), 10, recall => %s)"
        .formatted(String.join(", ", elements), RECALL);
  }

  private void countBytes(Path all, Path tenth, List<String> searches) throws IOException {
    try (SqlWorker worker = setup.start(Engine.ARRAYLANE)) {
      worker.run("SET fs.store.impl = " + StoreFileSystem.class.getName());
      worker.run(create(tenth));
      double small = bytesOfOneQuery(worker, tenth, searches);
      double large = bytesOfOneQuery(worker, all, searches);
      System.out.println(
          format(
              "One query reads %.1f MB of 50,000 rows, and %.1f MB of 500,000",
              small / 1e6, large / 1e6));
      CountWorkloads.print(
          "Percent of the vectors' bytes that one query reads", 100 * large / VECTOR_BYTES, 4);
      CountWorkloads.print("Growth of those bytes for ten times the rows", large / small, 3);
    }
  }

  /** The mean of all that is read of the table and its index, by a JVM that has read nothing. */
  private static double bytesOfOneQuery(SqlWorker worker, Path table, List<String> searches)
      throws IOException {
    worker.run(Setup.view("tokens", Path.of("store:" + table)));
    worker.run(searches.get(0));
    worker.run("STORE BYTES");
    searches.forEach(worker::run);
    double bytes = Double.parseDouble(worker.run("STORE BYTES").rows().get(0)) / searches.size();
    // Only the first query has read the model.
    try (DirectoryStream<Path> models =
        Files.newDirectoryStream(table.resolve("_arraylane"), "*.model")) {
      return bytes + (double) Files.size(models.iterator().next());
    }
  }

  private static String name(Path table) {
    return "parquet." + QuotingUtils.quoteIdentifier(table.toString());
  }

  private static String create(Path table) {
    return "CREATE VECTOR INDEX i ON %s (v)".formatted(name(table));
  }

  private void build(FreshRuns runs, Path tokens, double lanceSeconds) {
    String table = name(tokens);
    String create = create(tokens);
    double first = runs.once(create).first();
    runs.once("DROP VECTOR INDEX i ON " + table);
    Timed warm = new Timed(first, Math.min(first, runs.once(create).first()), 0, List.of());
    double share =
        Long.parseLong(runs.once("SHOW VECTOR INDEXES ON " + table).cell(5)) / VECTOR_BYTES;
    CountWorkloads.print("The index's size, in percent of the vectors'", 100 * share, 16);
    add("index-build", warm, LANCE + ", with its copy", lanceSeconds, 1, "");
  }

  private void add(String name, Timed ours, String peer, double seconds, double goal, String note) {
    report.add(
        new Comparison(
            name, new Time(ours.best(), 1), ours.first(), peer, new Time(seconds, 1), goal, note));
  }
}
