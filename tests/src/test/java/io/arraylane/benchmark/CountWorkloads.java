package io.arraylane.benchmark;

import io.arraylane.testing.SqlWorker;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;

/**
 * Goals in counts, which do not depend on the machine. The scale model has 16 cores in a heap of 1
 * GB, so that its blocks are small, and 200,000 rows behave like tens of millions on a cluster.
 */
final class CountWorkloads {
  private record Counts(double rows, double pairs, double shuffleRead) {}

  private static final double ROW_BYTES = Long.BYTES + 384 * Float.BYTES;

  private final Setup setup;

  CountWorkloads(Setup setup) {
    this.setup = setup;
  }

  void scaleModel() {
    String sql =
        "SELECT count(*), sum(a.id * b.id) FROM (SELECT * FROM tokens WHERE id < %1$d) a JOIN (SELECT * FROM tokens WHERE id < %1$d) b"
            + " ON nearest_by(array_distance(a.v, b.v), 10, 0.95)";
    withWorker(
        16,
        worker -> {
          Counts small = count(worker, 50_000, sql.formatted(50_000));
          Counts large = count(worker, 200_000, sql.formatted(200_000));
          print(
              "Shuffle read over input, 50,000 rows",
              small.shuffleRead / small.rows / ROW_BYTES,
              10);
          print(
              "Shuffle read over input, 200,000 rows",
              large.shuffleRead / large.rows / ROW_BYTES,
              10);
          print("Growth of a row's shuffle", large.shuffleRead / small.shuffleRead / 4, 1.6);
          print("Growth of a row's pairs", large.pairs / small.pairs / 4, 1.6);
        });
  }

  void pairsScored() {
    withWorker(
        2,
        worker -> {
          worker.run(
              "CREATE TEMP VIEW points AS SELECT id, transform(array(1, 2, 3), axis -> float(hash(id, axis) / 2e9)) AS v FROM range(200000)");
          Counts points =
              count(
                  worker,
                  200_000,
                  "SELECT count(*) FROM points a JOIN points b ON nearest_by(array_distance(a.v, b.v), 10)");
          print(
              "Percent of pairs scored, 200,000 points in 3 dimensions",
              100 * points.pairs / points.rows / points.rows,
              1);
          worker.run(
              "CREATE TEMP VIEW corpus AS SELECT id, v FROM tokens WHERE id < 149700"
                  + " UNION ALL SELECT id + 500000, transform(v, x -> x + 0.001F) FROM tokens WHERE id < 300");
          Counts rare =
              count(
                  worker,
                  150_000,
                  "SELECT count(*) FROM deduplicate(TABLE(corpus), 'v', similarity => 0.99, order_by => 'id', recall => 0.95)");
          print(
              "Percent of pairs scored, de-duplicating 150,000 rows",
              100 * rare.pairs / rare.rows / rare.rows,
              5);
        });
  }

  private void withWorker(int cores, Consumer<SqlWorker> work) {
    try (SqlWorker worker = setup.startWithCores(cores)) {
      worker.run(Setup.view("tokens", setup.embeddings().get("tokens")));
      work.accept(worker);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Counts count(SqlWorker worker, long rows, String sql) {
    worker.run(sql);
    List<String> counts = worker.run("COUNTS").rows();
    return new Counts(
        (double) rows, Double.parseDouble(counts.get(0)), Double.parseDouble(counts.get(1)));
  }

  static void print(String what, double count, double most) {
    System.out.printf(
        Locale.ROOT,
        "%s: %.2f (at most %s, %s)%n",
        what,
        count,
        most,
        count <= most ? "met" : "short");
  }
}
