package io.arraylane.benchmark;

import static io.arraylane.benchmark.Comparison.verdict;
import static io.arraylane.benchmark.Report.format;

import com.fasterxml.jackson.databind.JsonNode;
import io.arraylane.benchmark.Comparison.Time;
import io.arraylane.benchmark.FreshRuns.Timed;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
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

  private void run(Path scratch, Path tokens) {
    Path queries = scratch.resolve("queries");
    JsonNode query = python.call("lance.write_queries", tokens.toString(), queries.toString());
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
      if (recall < RECALL || !batch.cell(1).equals("100000")) {
        throw new IllegalStateException(
            format("%s pairs, at a recall of %.3f", batch.cell(1), recall));
      }
      String note = format("recall %.3f; Lance: %s", recall, lance.get("note").asText());
      add("index-batch", batch, LANCE, lance.get("batch").asDouble(), 10, note);

      Timed one =
          runs.time(
              "SELECT id FROM search(TABLE(tokens), 'v', array(%s)::ARRAY<FLOAT>, 10, recall => %s)"
                  .formatted(
                      query.toString().replaceAll("[\\[\\]]", "").replaceAll("(?=,|$)", "F"),
                      RECALL));
      add("index-one", one, LANCE, lance.get("one").asDouble(), 0, "");
      add(
          "index-one",
          one,
          "SELECT max(id)",
          runs.time("SELECT max(id) FROM tokens").best(),
          1 / 3.0,
          "");
    }
  }

  private void build(FreshRuns runs, Path tokens, double lanceSeconds) {
    String table = "parquet." + QuotingUtils.quoteIdentifier(tokens.toString());
    String create = "CREATE VECTOR INDEX i ON %s (v)".formatted(table);
    double first = runs.once(create).first();
    runs.once("DROP VECTOR INDEX i ON " + table);
    Timed warm = new Timed(first, Math.min(first, runs.once(create).first()), 0, List.of());
    double share =
        Long.parseLong(runs.once("SHOW VECTOR INDEXES ON " + table).cell(5)) / VECTOR_BYTES;
    String note =
        format(
            "%.1f%% of the vectors' bytes (at most 16%%, %s)", 100 * share, verdict(share <= 0.16));
    add("index-build", warm, LANCE + ", with its copy", lanceSeconds, 1, note);
  }

  private void add(String name, Timed ours, String peer, double seconds, double goal, String note) {
    report.add(
        new Comparison(
            name, new Time(ours.best(), 1), ours.first(), peer, new Time(seconds, 1), goal, note));
  }
}
