package io.arraylane.benchmark;

import io.arraylane.benchmark.Workload.Entry;
import io.arraylane.testing.Commands;
import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.SqlWorker.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/** Runs workloads on all engines in turn, so that a slow spell of the machine meets them alike. */
final class Contest implements AutoCloseable {
  private static final String SPARK_VERSION = "4.3.0";
  private static final int ROUNDS = 3;
  // A quick engine repeats within its turn, so that its JIT compiler has finished when the next
  // starts.
  private static final double TURN_SECONDS = 5;
  private static final double TOLERANCE = 1e-3;

  private final Path data;
  private final String heap;
  private final Map<Engine, SqlWorker> workers = new EnumMap<>(Engine.class);

  Contest(Path data, String heap) {
    this.data = data;
    this.heap = heap;
  }

  /** Each entry's best time, in seconds. Throws if an answer differs from Arraylane's. */
  Map<Entry, Double> run(Workload workload) {
    Path folder = prepare(workload.table());
    for (Entry entry : workload.entries()) {
      setUp(entry, workload.table().name(), folder);
    }
    Map<Entry, Double> best = new LinkedHashMap<>();
    Map<Entry, Reply> replies = new LinkedHashMap<>();
    for (int round = 1; round <= ROUNDS; round++) {
      for (Entry entry : workload.entries()) {
        for (long end = System.nanoTime() + (long) (TURN_SECONDS * 1e9);
            System.nanoTime() < end; ) {
          Reply reply =
              entry.engine() == Engine.NUMPY
                  ? numpy(folder, entry.sql())
                  : worker(entry.engine()).run(entry.sql());
          replies.put(entry, reply);
          best.merge(entry, reply.seconds(), Math::min);
        }
        System.err.printf(
            Locale.ROOT,
            "%s, round %d of %d: %s %.3f s%n",
            workload.name(),
            round,
            ROUNDS,
            entry.engine().label,
            best.get(entry));
      }
    }
    Reply ours = replies.get(workload.entries().get(0));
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
    return best;
  }

  private void setUp(Entry entry, String table, Path folder) {
    if (entry.engine() == Engine.NUMPY) {
      return;
    }
    SqlWorker worker = worker(entry.engine());
    worker.run(
        entry.engine() == Engine.DUCKDB
            ? "CREATE OR REPLACE VIEW %s AS FROM read_parquet('%s/*.parquet')"
                .formatted(table, folder.toString().replace("'", "''"))
            : "CREATE OR REPLACE TEMP VIEW %s USING parquet OPTIONS (path %s)"
                .formatted(table, quoted(folder)));
    if (entry.setUp() != null) {
      worker.run(entry.setUp());
    }
  }

  private Path prepare(Table table) {
    Path folder = table.folder(data);
    if (!Files.exists(folder.resolve("_SUCCESS"))) {
      System.err.printf("Writing %s, once%n", folder);
      if (table.vector() == null) {
        python("write", folder.toString(), String.valueOf(table.rows()));
      } else {
        worker(Engine.SPARK)
            .run(
                "INSERT OVERWRITE DIRECTORY %s USING parquet %s"
                    .formatted(quoted(folder), table.select()));
      }
    }
    return folder;
  }

  private static String quoted(Path folder) {
    return Literal.create(folder.toString(), DataTypes.StringType).sql();
  }

  private static void requireAgreement(Entry entry, Reply ours, Reply theirs) {
    if (entry.sql().startsWith("EXPLAIN")) {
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

  private static Reply numpy(Path folder, String rows) {
    List<String> lines = python("knn", folder.toString(), rows).lines().toList();
    return new Reply(Double.parseDouble(lines.get(0)), "", lines.subList(1, 2), null, null);
  }

  private static String python(String task, String folder, String rows) {
    Path python = Path.of("target/benchmark-python/bin/python");
    if (!Files.exists(python)) {
      Commands.succeed(List.of("python3", "-m", "venv", "target/benchmark-python"));
    }
    Commands.succeed(List.of(python.toString(), "-m", "pip", "install", "-q", "numpy", "pyarrow"));
    return Commands.succeed(
        List.of(python.toString(), "src/test/python/benchmark_peer.py", task, folder, rows));
  }

  private SqlWorker worker(Engine engine) {
    return workers.computeIfAbsent(
        engine,
        unused -> {
          Jvm jvm = Jvm.spark(SPARK_VERSION).with("-Xmx" + heap);
          if (engine != Engine.DUCKDB) {
            return new SqlWorker(
                engine == Engine.ARRAYLANE ? jvm.withExtension().with(profiling()) : jvm, "spark");
          }
          SqlWorker duck = new SqlWorker(jvm, "duckdb");
          duck.run("SET threads = 2");
          return duck;
        });
  }

  private static String[] profiling() {
    String file = System.getProperty("arraylane.jfr", "");
    return file.isEmpty()
        ? new String[0]
        : new String[] {
          "-Xlog:jfr+startup=off",
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:+DebugNonSafepoints",
          "-XX:StartFlightRecording=settings=profile,filename=" + file
        };
  }

  @Override
  public void close() throws IOException {
    for (SqlWorker worker : workers.values()) {
      worker.close();
    }
  }
}
