package io.arraylane.benchmark;

import io.arraylane.benchmark.Comparison.Time;
import io.arraylane.benchmark.Workload.Entry;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.SqlWorker.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Runs workloads on all engines in turn, so that a slow spell of the machine meets them alike. */
final class Contest implements AutoCloseable {
  // A quick engine repeats within its turn, so that its JIT compiler has finished when the next
  // starts.
  private static final double TURN_SECONDS = 5;
  private static final double TOLERANCE = 1e-3;

  private final Setup setup;
  private final Python python;
  private final Map<Engine, SqlWorker> workers = new EnumMap<>(Engine.class);
  private final Map<Table, Double> firstFloors = new HashMap<>();

  Contest(Setup setup, Python python) {
    this.setup = setup;
    this.python = python;
  }

  /** Arraylane beside each peer. Throws if an answer differs from Arraylane's. */
  List<Comparison> run(Workload workload) {
    Path folder = prepare(workload.table());
    Entry own = workload.entries().get(0);
    double first = firstRun(own, workload.table());
    // Now, while the other JVMs are as idle as they were for that run.
    workload
        .entry(Engine.FLOOR)
        .ifPresent(
            floor ->
                firstFloors.computeIfAbsent(workload.table(), table -> firstRun(floor, table)));
    for (Entry entry : workload.entries()) {
      if (entry.engine() != Engine.NUMPY && entry.engine() != Engine.READ) {
        setUp(worker(entry.engine()), entry, workload.table().name(), folder);
      }
    }
    Map<Entry, Double> best = new LinkedHashMap<>();
    Map<Entry, Reply> replies = new LinkedHashMap<>();
    int rounds = Math.max(1, setup.rounds());
    for (int round = 1; round <= rounds; round++) {
      for (Entry entry : workload.entries()) {
        for (long end = System.nanoTime() + (long) (TURN_SECONDS * 1e9);
            System.nanoTime() < end; ) {
          Reply reply =
              entry.engine() == Engine.NUMPY
                  ? numpy(folder, entry.sql())
                  : entry.engine() == Engine.READ
                      ? read(folder)
                      : worker(entry.engine()).run(entry.sql());
          replies.put(entry, reply);
          best.merge(entry, reply.seconds(), Math::min);
        }
        System.err.printf(
            Locale.ROOT,
            "%s, round %d of %d: %s %.3f s%n",
            workload.name(),
            round,
            rounds,
            entry.engine().label,
            best.get(entry));
      }
    }
    Reply ours = replies.get(own);
    replies.forEach(
        (entry, reply) ->
            requireAgreement(
                entry,
                entry.sameInArraylane() == null
                    ? ours
                    : worker(Engine.ARRAYLANE).run(entry.sameInArraylane()),
                reply));
    workers.forEach(
        (engine, worker) ->
            worker.run(
                engine == Engine.DUCKDB
                    ? "DROP TABLE IF EXISTS m"
                    : "UNCACHE TABLE IF EXISTS cached"));
    return compare(workload, first, best);
  }

  private List<Comparison> compare(Workload workload, double first, Map<Entry, Double> best) {
    Entry own = workload.entries().get(0);
    Optional<Floor> floor =
        workload
            .entry(Engine.FLOOR)
            .map(entry -> new Floor(firstFloors.get(workload.table()), best.get(entry)));
    List<Comparison> lines = new ArrayList<>();
    for (Entry peer : workload.entries().subList(1, workload.entries().size())) {
      if (peer.engine() == Engine.FLOOR) {
        continue;
      }
      Comparison line =
          new Comparison(
              workload.name(),
              new Time(best.get(own), own.work()),
              first,
              peer.engine().label,
              new Time(best.get(peer), peer.work()),
              peer.goal(),
              lines.isEmpty() ? floor.map(Floor::toString).orElse("") : "");
      lines.add(line);
      if (peer.engine() == Engine.READ) {
        lines.add(floor.orElseThrow().firstRun(line));
        lines.add(floor.orElseThrow().aboveFloor(line));
      }
    }
    return lines;
  }

  /** The seconds that the query takes in a fresh JVM. */
  private double firstRun(Entry entry, Table table) {
    try (SqlWorker fresh = setup.start(entry.engine())) {
      setUp(fresh, entry, table.name(), table.folder(setup.data()));
      return fresh.run(entry.sql()).seconds();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void setUp(SqlWorker worker, Entry entry, String table, Path folder) {
    worker.run(
        entry.engine() == Engine.DUCKDB
            ? "CREATE OR REPLACE VIEW %s AS FROM read_parquet('%s/*.parquet')"
                .formatted(table, folder.toString().replace("'", "''"))
            : Setup.view(table, folder));
    if (entry.setUp() != null) {
      worker.run(entry.setUp());
    }
  }

  private Path prepare(Table table) {
    Path folder = table.folder(setup.data());
    if (!Files.exists(folder.resolve("_SUCCESS"))) {
      System.err.printf("Writing %s, once%n", folder);
      if (table.vector() == null) {
        python.call("tables.write_gaussian", folder.toString(), table.rows(), table.size());
      } else {
        worker(Engine.SPARK)
            .run(
                "INSERT OVERWRITE DIRECTORY %s USING parquet %s"
                    .formatted(Setup.quoted(folder), table.select()));
      }
    }
    return folder;
  }

  private static void requireAgreement(Entry entry, Reply ours, Reply theirs) {
    if (entry.sql().startsWith("EXPLAIN")
        || entry.engine() == Engine.READ
        || entry.engine() == Engine.FLOOR) {
      return;
    }
    double[] expected = numbers(ours);
    double[] found = numbers(theirs);
    boolean agree =
        expected.length == found.length
            && IntStream.range(0, found.length)
                .allMatch(
                    i ->
                        Math.abs(expected[i] - found[i])
                            <= (found[i] == Math.rint(found[i])
                                ? 0
                                : TOLERANCE * Math.abs(found[i])));
    if (!agree) {
      throw new IllegalStateException(
          "%s answers %s, but Arraylane %s"
              .formatted(entry.engine().label, theirs.rows(), ours.rows()));
    }
  }

  private static double[] numbers(Reply reply) {
    return reply.rows().stream()
        .flatMap(Pattern.compile(" \\| ")::splitAsStream)
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  private Reply numpy(Path folder, String rows) {
    Python.Run run =
        python.run("blas.knn", folder.toString(), Workloads.KNN_QUERIES, Long.parseLong(rows));
    return new Reply(run.seconds(), "", List.of(String.valueOf(run.answer())), null, null);
  }

  private Reply read(Path folder) {
    return new Reply(
        python.run("scans.read", folder.toString()).seconds(), "", List.of(), null, null);
  }

  private SqlWorker worker(Engine engine) {
    return workers.computeIfAbsent(engine, setup::start);
  }

  @Override
  public void close() throws IOException {
    for (SqlWorker worker : workers.values()) {
      worker.close();
    }
  }
}
