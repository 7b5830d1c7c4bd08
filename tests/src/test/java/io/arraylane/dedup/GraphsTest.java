package io.arraylane.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.shuffle.Cluster;
import io.arraylane.testing.TestSpark;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The two graph algorithms on long chains, where a round for each link would never end. */
@Tag("matrix")
class GraphsTest {
  private static final int LINKS = 100_000;

  private final SparkSession spark = TestSpark.newSession();

  /** With blocks that hold about a third of the links. */
  private final Cluster cluster = new Cluster(2, 1 << 20, 1);

  @Test
  void aChainKeepsEveryOtherRowInARoundForEachRange() {
    Records chain = new Records(chain(1), LINKS);
    int before = spark.sparkContext().newShuffleId();
    List<long[]> removed = OrderedSweep.removed(List.of(chain), cluster, 2).rdd().collect();
    assertThat(spark.sparkContext().newShuffleId() - before).isBetween(6, 12);
    assertThat(removed).hasSize(LINKS / 2).allMatch(row -> row[0] % 2 == 1 && row[1] == row[0] - 1);
  }

  @Test
  void aChainBecomesOneStarInLogarithmicRounds() {
    int before = spark.sparkContext().newShuffleId();
    // A step that shares no factor with the length visits every node, in no order.
    List<long[]> roots = Components.roots(chain(7919), LINKS / 3, cluster, 2).rdd().collect();
    assertThat(spark.sparkContext().newShuffleId() - before).isBetween(6, 2 * 20);
    assertThat(roots.stream().map(node -> node[0]).distinct()).hasSize(LINKS);
    assertThat(roots).allMatch(node -> node[1] == 0);
  }

  private JavaRDD<long[]> chain(long step) {
    return spark
        .range(LINKS)
        .javaRDD()
        .map(id -> new long[] {id * step % (LINKS + 1), (id + 1) * step % (LINKS + 1), 0});
  }
}
