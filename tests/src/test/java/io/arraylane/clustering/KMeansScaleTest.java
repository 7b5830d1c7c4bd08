package io.arraylane.clustering;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.testing.Jvm;
import io.arraylane.testing.SqlWorker;
import java.io.IOException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * k-means of large inputs in a heap of 1 GB, where Kryo refuses any class that it does not know.
 */
@Tag("matrix")
class KMeansScaleTest {
  private static SqlWorker spark;

  @BeforeAll
  static void startWorker() {
    spark =
        new SqlWorker(
            Jvm.sameSpark()
                .withExtension()
                .compilingOnlyKernelsFully()
                .with(
                    "-Xmx1g",
                    "-XX:+ExitOnOutOfMemoryError",
                    "-Dspark.driver.maxResultSize=16m",
                    "-Dspark.serializer=org.apache.spark.serializer.KryoSerializer",
                    "-Dspark.kryo.registrationRequired=true"),
            "spark");
  }

  @AfterAll
  static void stopWorker() throws IOException {
    spark.close();
  }

  @Test
  void theCentroidsOfWideVectorsNeverGoToTheDriver() {
    String rows = "SELECT array_repeat(float(id % 1000 + id / 1e5), 8192) AS v FROM range(8000)";
    assertThat(
            spark
                .run(
                    "SELECT count(*), min(size), max(size) FROM kmeans(TABLE(%s), 'v', 1000)"
                        .formatted(rows))
                .rows())
        .containsExactly("1000 | 8 | 8");
  }

  @Test
  void aLargeInputIsSampledFromAllItsParts() {
    // Training takes 10,240 rows of this size.
    String rows =
        "SELECT array_repeat(float(id div 30000 + id % 7 / 99), 1024) AS v FROM range(90000)";
    assertThat(
            spark
                .run(
                    "SELECT round(centroid[0], 2), size FROM kmeans(TABLE(%s), 'v', 3) ORDER BY 1"
                        .formatted(rows))
                .rows())
        .containsExactly("0.03 | 30000", "1.03 | 30000", "2.03 | 30000");
  }
}
