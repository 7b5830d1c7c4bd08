package io.arraylane.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;

class ClusterTest {
  private static final long HEAP = 4L << 30;

  @Test
  void countsTheCoresThatDynamicAllocationWillStart() {
    SparkConf conf =
        new SparkConf(false)
            .set("spark.executor.cores", "4")
            .set("spark.dynamicAllocation.enabled", "true");
    assertThat(Cluster.of(conf, 1, 1, HEAP).cores()).isEqualTo(1024);
    assertThat(
            Cluster.of(conf.set("spark.dynamicAllocation.maxExecutors", "50"), 1, 1, HEAP).cores())
        .isEqualTo(200);
  }

  @Test
  void countsExecutorsThatHaveNotRegisteredYet() {
    SparkConf conf =
        new SparkConf(false)
            .set("spark.executor.cores", "8")
            .set("spark.task.cpus", "2")
            .set("spark.executor.instances", "10");
    assertThat(Cluster.of(conf, 4, 1, HEAP).cores()).isEqualTo(40);
  }

  @Test
  void ignoresTheDefaultParallelism() {
    Cluster cluster =
        Cluster.of(new SparkConf(false).set("spark.default.parallelism", "100"), 16, 2, HEAP);
    assertThat(cluster.cores()).isEqualTo(16);
    assertThat(cluster.blockBytes()).isEqualTo(HEAP / 8 / 8);
  }
}
