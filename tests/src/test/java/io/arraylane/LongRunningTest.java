package io.arraylane;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.testing.OpenFiles;
import io.arraylane.testing.TestSpark;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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
            frame ->
                frame.getClassName().matches("io.arraylane.*(JoinTask|ListTransformFunction)"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void aThousandConcurrentQueriesAreRightAndLeakNothing() throws Exception {
    runQueries(100);
    long heap = usedHeap();
    long direct = usedDirectMemory();
    int files = OpenFiles.under(Path.of("/")).size();
    runQueries(1000);
    // One batch of t that each query held on to would be 240 MB.
    assertThat(usedHeap() - heap).isLessThan(100 * MEGABYTE);
    assertThat(usedDirectMemory() - direct).isLessThan(8 * MEGABYTE);
    assertThat(OpenFiles.under(Path.of("/")).size() - files).isLessThan(10);
  }

  private void runQueries(int count) throws Exception {
    List<Future<?>> results = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int id = i % 20;
      String sql =
          switch (i % 10) {
            case 0 ->
                "SELECT b.id FROM t a JOIN t b ON nearest_by(array_distance(a.v, b.v), 1) WHERE a.id = :id";
            case 1 ->
                "SELECT bigint(array_max(list_transform(slice(v, 1, 99), x -> x * 2F)) / 2) FROM t WHERE id = :id";
            default ->
                "SELECT id FROM t ORDER BY array_norm(list_transform(v, x -> x - :id)) LIMIT 1";
          };
      results.add(
          threads.submit(
              () ->
                  assertThat(TestSpark.lines(spark.sql(sql, Map.<String, Object>of("id", id))))
                      .containsExactly(String.valueOf(id))));
    }
    for (Future<?> result : results) {
      result.get();
    }
  }

  /** Spark frees broadcasts and shuffles on a thread of its own, once they have been collected. */
  private static long usedHeap() throws InterruptedException {
    for (int i = 0; i < 4; i++) {
      ManagementFactory.getMemoryMXBean().gc();
      Thread.sleep(1000);
    }
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static long usedDirectMemory() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}
