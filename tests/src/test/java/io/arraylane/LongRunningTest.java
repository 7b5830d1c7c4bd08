package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.testing.LiveObjects;
import io.arraylane.testing.OpenFiles;
import io.arraylane.testing.TestSpark;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cancellation, concurrency and leaks, as a long-lived session meets them. */
@Tag("matrix")
class LongRunningTest {
  private static final long MEGABYTE = 1 << 20;
  private static final int ROUNDS = 20;
  // Spark itself holds on to a thread's last query, but a leak grows with every round.
  private static final int LEAKED_INSTANCES = ROUNDS / 2;
  // For Spark's own caches and history.
  private static final long HEAP_ALLOWANCE = 50 * MEGABYTE;

  /**
   * Each finds the id {@code #}. Between them they evaluate our functions in every way: folded on
   * the driver, by batch, in generated code, interpreted, and in joins.
   */
  private static final List<String> QUERIES =
      List.of(
          "SELECT id FROM t ORDER BY array_norm(list_transform(v, x -> x - #)) LIMIT 1",
          "SELECT id FROM t WHERE array_distance(v, list_transform(array_repeat(1F, 300), x -> x * #F)) < 1",
          "SELECT # - 5 + int(array_norm(array(3, 4, # - #)))",
          "SELECT int(array_max(list_transform(slice(v, 1, 99), x -> x * 2F)) / 2) FROM t WHERE id = #",
          "SELECT id FROM t WHERE exists(array(v), e -> array_distance(e, array_repeat(#F, 300)) < 1)",
          "SELECT int(collect_list(list_transform(slice(v, 1, 20), x -> x + #))[0][0]) FROM t WHERE id = 0",
          "SELECT int(max(array_max(transform(v, x -> least(x, #F))))) FROM t",
          "SELECT int(avg(v::FLOAT[300])[0]) FROM t WHERE id = #",
          "SELECT int(list_transform(v, x -> x + #)[0]) FROM t LIMIT 1",
          "SELECT int(list_extract(concat('[#, #, ', id, ']')::FLOAT[3], 1)) FROM range(1)",
          "SELECT b.id FROM t a JOIN t b ON nearest_by(array_distance(a.v, b.v), 1) WHERE a.id = #",
          "SELECT t.id FROM t JOIN range(#, # + 1) r ON array_distance(v, array_repeat(float(r.id), 300)) < 1");

  private final SparkSession spark = TestSpark.newSession();
  private final ExecutorService threads = Executors.newFixedThreadPool(4);

  @BeforeEach
  void write() {
    TestSpark.parquetCopy(spark.sql("SELECT id, array_repeat(float(id), 300) AS v FROM range(200)"))
        .createOrReplaceTempView("t");
  }

  @AfterEach
  void stop() {
    threads.shutdownNow();
  }

  /** Each would run for hours, inside one call of ours. */
  @ParameterizedTest
  @Timeout(120)
  @ValueSource(
      strings = {
        "SELECT list_transform(v, a -> array_max(list_transform(v, b -> array_max(list_transform(v, c -> array_max(list_transform(v, d -> pow(a + b, c + d)))))))) FROM t",
        "SELECT count(*) FROM t JOIN range(100000000000) r ON nearest_by(array_distance(v, array_repeat(float(r.id), 300)), 1)"
      })
  void cancellingEndsTheTask(String sql) throws InterruptedException {
    SparkContext context = spark.sparkContext();
    String group = UUID.randomUUID().toString();
    Future<?> query =
        threads.submit(
            () -> {
              context.setJobGroup(group, "", false);
              return spark.sql(sql).collect();
            });
    while (!isInOurLoop()) {
      assertThat(query).isNotDone();
      Thread.sleep(10);
    }
    context.cancelJobGroupAndFutureJobs(group);
    assertThatThrownBy(query::get).hasStackTraceContaining("cancelled");
    while (isInOurLoop()) {
      Thread.sleep(10);
    }
  }

  private static boolean isInOurLoop() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(
            frame -> frame.getClassName().matches("io.arraylane.*(LeftBlockSearch|ElementWalker)"));
  }

  /** In local mode this JVM is both the driver and the executor, so one count covers both. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void hundredsOfDifferentConcurrentQueriesAreRightAndLeakNothing() throws Exception {
    TestSpark.parquetCopy(spark.sql("SELECT id, array_repeat(float(id), 4096) AS v FROM range(5)"))
        .createOrReplaceTempView("wide");
    runRounds(0, 1);
    LiveObjects before = LiveObjects.count();
    assertThat(before.ours()).containsKey(LongRunningTest.class.getName());
    long direct = usedDirectMemory();
    int files = OpenFiles.under(Path.of("/")).size();

    runRounds(1, 1 + ROUNDS);

    LiveObjects after = LiveObjects.count();
    // Spark frees broadcasts and shuffles on a thread of its own, once they have been collected.
    for (int i = 0; i < 20 && hasGrown(before, after); i++) {
      Thread.sleep(250);
      after = LiveObjects.count();
    }
    assertThat(after.gainedSince(before, LEAKED_INSTANCES)).isEmpty();
    assertThat(after.bytes() - before.bytes()).isLessThan(HEAP_ALLOWANCE);
    assertThat(usedDirectMemory() - direct).isLessThan(8 * MEGABYTE);
    assertThat(OpenFiles.under(Path.of("/")).size() - files).isLessThan(10);
  }

  private static boolean hasGrown(LiveObjects before, LiveObjects after) {
    return after.bytes() - before.bytes() >= HEAP_ALLOWANCE
        || !after.gainedSince(before, LEAKED_INSTANCES).isEmpty();
  }

  private void runRounds(int from, int to) throws Exception {
    List<Future<?>> results = new ArrayList<>();
    for (int round = from; round < to; round++) {
      String id = String.valueOf(round);
      for (String query : QUERIES) {
        results.add(expect(query.replace("#", id), id));
      }
      results.add(threads.submit(() -> failsInATask(id)));
      // Mostly the narrow table, since thousands of literals are slow to analyse.
      boolean isWide = round % 10 == 5;
      String literals = String.join(", ", Collections.nCopies(isWide ? 4096 : 300, id + ".5F"));
      String search =
          "SELECT id FROM %s ORDER BY array_inner_product(v, array_normalize(array(%s))) LIMIT 3";
      results.add(expect(search.formatted(isWide ? "wide" : "t", literals), "0", "1", "2"));
    }
    for (Future<?> result : results) {
      result.get();
    }
  }

  private Future<?> expect(String sql, String... rows) {
    return threads.submit(
        () -> {
          assertThat(TestSpark.lines(spark.sql(sql))).as(sql).containsExactly(rows);
        });
  }

  private void failsInATask(String size) {
    String sql = "SELECT array_distance(v, array_repeat(1F, %s)) FROM t".formatted(size);
    assertThatThrownBy(() -> spark.sql(sql).collect()).hasMessageContaining("sizes differ");
  }

  private static long usedDirectMemory() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
