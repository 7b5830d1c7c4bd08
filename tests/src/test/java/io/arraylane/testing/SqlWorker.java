package io.arraylane.testing;

import com.google.common.base.Throwables;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.util.Utils;

/**
 * Spark or DuckDB in a JVM of its own, running one statement at a time. It links to nothing of
 * ours.
 */
public final class SqlWorker implements AutoCloseable {
  /** A failed statement has an error's condition and message, and nothing else. */
  public record Reply(
      double seconds, String schema, List<String> rows, String condition, String message)
      implements Serializable {}

  private interface Engine {
    Reply run(String sql) throws Exception;
  }

  private final Process process;
  private final ObjectOutputStream requests;
  private final ObjectInputStream replies;

  /** {@code engine} is {@code spark} or {@code duckdb}. */
  public SqlWorker(Jvm jvm, String engine) {
    try {
      process =
          Commands.builder(jvm.command(SqlWorker.class.getName(), engine))
              .redirectError(ProcessBuilder.Redirect.appendTo(new File("target/workers.log")))
              .start();
      requests = new ObjectOutputStream(process.getOutputStream());
      requests.flush();
      replies = new ObjectInputStream(process.getInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException("See tests/target/workers.log", e);
    }
  }

  /** Starts a statement, whose reply {@link #receive} waits for. */
  public void send(String sql) {
    try {
      requests.writeObject(sql);
      requests.flush();
    } catch (IOException e) {
      throw new UncheckedIOException("See tests/target/workers.log", e);
    }
  }

  public Reply receive() {
    try {
      return (Reply) replies.readObject();
    } catch (IOException | ClassNotFoundException e) {
      throw new IllegalStateException("The worker died; see tests/target/workers.log", e);
    }
  }

  public Reply attempt(String sql) {
    send(sql);
    return receive();
  }

  public Reply run(String sql) {
    Reply reply = attempt(sql);
    if (reply.message() != null) {
      throw new AssertionError(
          sql.substring(0, Math.min(sql.length(), 300)) + "\n" + reply.message());
    }
    return reply;
  }

  @Override
  public void close() throws IOException {
    requests.close();
    process.onExit().join();
  }

  public static void main(String[] arguments) throws Exception {
    ObjectOutputStream out = new ObjectOutputStream(System.out);
    out.flush();
    System.setOut(System.err);
    ObjectInputStream in = new ObjectInputStream(System.in);
    Engine engine = arguments[0].equals("duckdb") ? duckDb() : spark();
    try {
      while (true) {
        String sql = (String) in.readObject();
        out.writeObject(reply(engine, sql));
        out.reset();
        out.flush();
      }
    } catch (EOFException closed) {
      System.exit(0);
    }
  }

  private static Reply reply(Engine engine, String sql) {
    try {
      return engine.run(sql);
    } catch (Exception e) {
      return new Reply(
          0,
          null,
          null,
          e instanceof SparkThrowable error ? error.getCondition() : e.getClass().getName(),
          Throwables.getCausalChain(e).toString());
    }
  }

  private static Engine spark() {
    SparkSession spark =
        SparkSession.builder()
            .master(System.getProperty("spark.master", "local[2]"))
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config(
                "spark.sql.warehouse.dir",
                Utils.createTempDir(System.getProperty("java.io.tmpdir"), "worker").toString())
            .getOrCreate();
    ShuffleCounter shuffled = new ShuffleCounter(spark.sparkContext());
    Map<SparkSession, SparkSession> stock = new HashMap<>();
    AtomicReference<Dataset<Row>> last = new AtomicReference<>();
    return sql -> {
      if (sql.equals("SHUFFLED")) {
        return new Reply(0, "", List.of(String.valueOf(shuffled.take())), null, null);
      } else if (sql.equals("STORE BYTES")) {
        String bytes = String.valueOf(StoreFileSystem.BYTES.getAndSet(0));
        return new Reply(0, "", List.of(bytes), null, null);
      } else if (sql.equals("COUNTS")) {
        // The pairs that the last query scored, and the shuffle bytes read since the last call.
        List<String> counts =
            Stream.of(Plans.metric(last.get(), "Arraylane", "pairs"), shuffled.takeRead())
                .map(String::valueOf)
                .toList();
        return new Reply(0, "", counts, null, null);
      } else if (sql.startsWith("WRITE ")) {
        Writes.run(spark, sql);
        return new Reply(0, "", List.of(), null, null);
      }
      long started = System.nanoTime();
      SparkSession session =
          sql.startsWith("STOCK ")
              ? stock.computeIfAbsent(spark, SqlWorker::withoutArraylane)
              : spark;
      SparkSession.setActiveSession(session);
      Dataset<Row> result =
          sql.startsWith("STREAM ")
              ? stream(spark, sql)
              : session.sql(sql.replaceFirst("^STOCK ", ""));
      List<Row> rows = result.collectAsList();
      last.set(result);
      return new Reply(
          (System.nanoTime() - started) / 1e9,
          result.schema().toString(),
          rows.stream().map(RowText::of).toList(),
          null,
          null);
    };
  }

  /** {@code STOCK statement} runs in a session that has only the table formats' extensions. */
  private static SparkSession withoutArraylane(SparkSession spark) {
    spark.sparkContext().conf().set("spark.sql.extensions", Jvm.FORMAT_EXTENSIONS);
    return SparkSession.builder().create();
  }

  /** {@code STREAM table query} runs an aggregate over the view {@code stream}, to its end. */
  private static Dataset<Row> stream(SparkSession spark, String request) throws Exception {
    String[] parts = request.split(" ", 3);
    spark.readStream().table(parts[1]).createOrReplaceTempView("stream");
    spark
        .sql(parts[2])
        .writeStream()
        .outputMode("complete")
        .format("memory")
        .queryName("streamed")
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
    return spark.sql("SELECT * FROM streamed ORDER BY 1");
  }

  private static Engine duckDb() throws SQLException {
    Connection connection = DuckDb.connect();
    return sql -> {
      if (sql.equals("SHUFFLED")) {
        return new Reply(0, "", List.of("0"), null, null);
      }
      long started = System.nanoTime();
      List<String> rows = DuckDb.lines(connection, sql);
      return new Reply((System.nanoTime() - started) / 1e9, "", rows, null, null);
    };
  }
}
