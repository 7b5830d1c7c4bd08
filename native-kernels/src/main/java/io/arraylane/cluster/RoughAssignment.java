package io.arraylane.cluster;

import io.arraylane.index.Buckets;
import io.arraylane.index.CentroidPanels;
import io.arraylane.index.CentroidSearch;
import io.arraylane.index.Probes;
import io.arraylane.index.Router;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.SearchRows;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/**
 * As {@link Assignment}, but a row is scored only against the centroids of its few nearest groups.
 * So it may miss its nearest centroid, and gets none if those groups are empty. For one thread.
 */
public final class RoughAssignment {
  // A batch has enough rows to fill the tiles of each group, and stays in the last-level cache.
  private static final int BATCH_ELEMENTS = 1 << 20;
  private static final int MAX_BATCH = 4096;

  private final SearchRows<Integer> rows;
  private final Grouping grouping;
  private final int probes;
  private final Kernels kernels;
  private final Member[] nearest;
  private long pairs;

  /** Each row searches {@code probes} groups. */
  public RoughAssignment(SearchRows<Integer> rows, Grouping grouping, int probes, Kernels kernels) {
    this.rows = rows;
    this.grouping = grouping;
    this.probes = Math.min(probes, grouping.groups());
    this.kernels = kernels;
    nearest = new Member[rows.count()];
  }

  /** Scores a block of centroids. {@code checkCancelled} is called often. */
  public void scan(SearchRows<Integer> centroids, Runnable checkCancelled) {
    if (centroids.count() == 0) {
      return;
    }
    int[] order =
        IntStream.range(0, centroids.count())
            .boxed()
            .sorted(Comparator.comparing(centroids::payload).thenComparingLong(centroids::id))
            .mapToInt(Integer::intValue)
            .toArray();
    float[][] points = points(centroids, Arrays.stream(order)).toArray(float[][]::new);
    Buckets groups =
        Buckets.of(Arrays.stream(order).map(centroids::payload).toArray(), grouping.groups());
    CentroidPanels[] panels = new CentroidPanels[grouping.groups()];
    for (int group = 0; group < panels.length; group++) {
      if (groups.size(group) > 0) {
        panels[group] = new CentroidPanels(points, groups.start(group), groups.end(group), kernels);
      }
    }
    CentroidSearch search = new CentroidSearch(points, kernels);
    Router router = grouping.partitioner().router(kernels);
    int batch = Math.max(1, Math.min(MAX_BATCH, BATCH_ELEMENTS / grouping.space().size()));
    for (int from = 0; from < rows.count(); from += batch) {
      checkCancelled.run();
      List<float[]> some =
          points(rows, IntStream.range(from, Math.min(from + batch, rows.count())));
      search.start(some, 1);
      search.scan(Arrays.asList(panels), cells(router.probes(some, probes)));
      for (int at = 0; at < some.size(); at++) {
        if (search.nearest(at) >= 0) {
          offer(from + at, centroids, order[search.nearest(at)]);
        }
      }
    }
    pairs += search.pairs();
  }

  private List<float[]> points(SearchRows<Integer> block, IntStream chosen) {
    return grouping.points(chosen.mapToObj(block.embeddings()::elements), kernels);
  }

  private static int[][] cells(Probes[] found) {
    return Arrays.stream(found).map(Probes::cells).toArray(int[][]::new);
  }

  private void offer(int row, SearchRows<Integer> centroids, int centroid) {
    double distance =
        Vectors.distance(
            rows.embeddings().elements(row), centroids.embeddings().elements(centroid), kernels);
    if (nearest[row] == null || distance < nearest[row].distance()) {
      nearest[row] =
          new Member(row, (int) centroids.id(centroid), centroids.payload(centroid), distance);
    }
  }

  /** The rows that have a centroid, by cluster and then by id. */
  public List<Member> members() {
    return Arrays.stream(nearest).filter(Objects::nonNull).sorted(Member.order(rows)).toList();
  }

  public long pairs() {
    return pairs;
  }
}
