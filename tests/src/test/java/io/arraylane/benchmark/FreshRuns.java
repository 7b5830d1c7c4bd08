package io.arraylane.benchmark;

import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.SqlWorker.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Times long queries: each in a fresh JVM, and each only once in a benchmark. */
final class FreshRuns implements AutoCloseable {
  /**
   * @param shuffled the bytes that one run wrote to shuffle files
   */
  record Timed(double first, double best, long shuffled, List<String> rows) {
    /** Of the only row. */
    String cell(int column) {
      return rows.get(0).split(" \\| ", -1)[column];
    }
  }

  // A quick query repeats within a round, so that the JIT compiler gets to finish.
  private static final double ROUND_SECONDS = 3;

  private final Setup setup;
  private final Map<String, Path> tables;
  private final Supplier<SqlWorker> starter;
  private final Map<String, Timed> known = new HashMap<>();
  private SqlWorker worker;
  private String lastQuery;

  FreshRuns(Setup setup, Map<String, Path> tables, Supplier<SqlWorker> starter) {
    this.starter = starter;
    this.setup = setup;
    this.tables = tables;
  }

  Timed time(String sql) {
    return known.computeIfAbsent(sql, this::timeAfresh);
  }

  /** The same query under another setting, in the JVM that it has warmed. */
  Timed timeWith(String sql, String setting, String value) {
    if (!sql.equals(lastQuery)) {
      timeAfresh(sql);
    }
    worker.run("SET %s = %s".formatted(setting, value));
    return repeat(sql, Math.max(1, setup.rounds()), null);
  }

  private void restart() {
    close();
    worker = starter.get();
    tables.forEach((name, folder) -> worker.run(Setup.view(name, folder)));
  }

  private Timed timeAfresh(String sql) {
    restart();
    lastQuery = sql;
    return repeat(sql, setup.rounds(), once(sql));
  }

  /** Adds rounds to the runs so far, which may be null. */
  private Timed repeat(String sql, int rounds, Timed soFar) {
    Timed timed = soFar;
    for (int round = 0; round < rounds; round++) {
      for (double spent = 0; spent < ROUND_SECONDS; ) {
        Timed run = once(sql);
        spent += run.best;
        timed =
            timed == null
                ? run
                : new Timed(timed.first, Math.min(timed.best, run.best), run.shuffled, run.rows);
      }
    }
    return timed;
  }

  /** In the JVM that is running, if one is. */
  Timed once(String sql) {
    if (worker == null) {
      restart();
    }
    Reply reply = worker.run(sql);
    long shuffled = Long.parseLong(worker.run("SHUFFLED").rows().get(0));

    return new Timed(reply.seconds(), reply.seconds(), shuffled, reply.rows());
  }

  @Override
  public void close() {
    SqlWorker ending = worker;
    worker = null;
    lastQuery = null;
    try {
      if (ending != null) {
        ending.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
