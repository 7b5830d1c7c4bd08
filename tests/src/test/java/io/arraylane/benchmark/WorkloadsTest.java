package io.arraylane.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The benchmark's own queries, on a table that is larger than the heap of 1 GB. Nothing is timed.
 */
@Tag("matrix")
class WorkloadsTest {
  private static final int FILES = 24;
  private static final int ROWS_PER_FILE = 20_000;

  @Test
  void completeInOneGigabyte() throws IOException {
    List<Workload> workloads =
        Workloads.of((long) FILES * ROWS_PER_FILE).stream()
            .filter(each -> each.table().name().equals("t"))
            .toList();
    Path data = TestSpark.newFolder();
    try (SqlWorker spark =
        new SqlWorker(
            Jvm.spark("4.3.0")
                .withExtension()
                .compilingOnlyKernelsFully()
                .with("-Xmx1g", "-XX:+ExitOnOutOfMemoryError"),
            "spark")) {
      // One file under many names is as good as many files, and far quicker to write.
      String select = Table.gaussian("one", ROWS_PER_FILE, 768, "FLOAT").select();
      spark.run(
          "INSERT OVERWRITE DIRECTORY '%s/one' USING parquet SELECT /*+ COALESCE(1) */ * FROM (%s)"
              .formatted(data, select));
      try (DirectoryStream<Path> written =
          Files.newDirectoryStream(data.resolve("one"), "*.parquet")) {
        Path file = written.iterator().next();
        for (int part = 0; part < FILES; part++) {
          Files.createLink(
              Files.createDirectories(data.resolve("t/part=" + part)).resolve("rows.parquet"),
              file);
        }
      }
      spark.run(
          "CREATE TEMP VIEW t AS SELECT id + part * %d AS id, w, g, v FROM parquet.`%s/t`"
              .formatted(ROWS_PER_FILE, data));
      assertThat(spark.run("SELECT count(*) FROM t").rows()).containsExactly("480000");
      for (Workload workload : workloads) {
        Workload.Entry ours = workload.entries().get(0);
        if (ours.setUp() != null) {
          spark.run(ours.setUp());
        }
        assertThat(spark.run(ours.sql()).rows())
            .as(workload.name())
            .isNotEmpty()
            .doesNotContain("NULL");
      }
    }
    assertThat(workloads)
        .extracting(Workload::name)
        .contains("score", "topk", "transform", "centroids", "knn", "cached");
  }
}
