package io.arraylane.dedup;

import io.arraylane.interop.Iterators;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Cluster;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;

/**
 * The connected components of a graph, each named by its least node.
 *
 * <p>A graph that fits one task is settled there by union-find. A larger one alternates the
 * large-star and small-star steps of Kiveris and others, "Connected Components in MapReduce and
 * Beyond". Both steps keep the components and add no edge, and they end with a star for each
 * component. The rounds grow with the logarithm of the nodes in practice, and provably with no more
 * than its square.
 */
final class Components {
  private Components() {}

  /**
   * Each node that is not the least of its component, with that least node.
   *
   * @param edges records that start with two nodes
   * @param count about how many edges there are
   */
  static Records roots(JavaRDD<long[]> edges, long count, Cluster cluster, int buckets) {
    JavaRDD<long[]> current = edges.filter(edge -> edge[0] != edge[1]);
    int tasks = Math.min(Cluster.MAX_BUCKETS, cluster.blocksFor(2.0 * count * Records.BYTES));
    if (tasks == 1) {
      return Records.byKey(byNode(current, 1).mapPartitions(Components::unionFind), 2, buckets);
    }
    while (true) {
      JavaRDD<long[]> neighbours =
          byNode(
              current.flatMap(edge -> List.of(edge, new long[] {edge[1], edge[0]}).iterator()),
              tasks);
      if (neighbours.zipPartitions(neighbours, Components::outsideStars).count() == 0) {
        return Records.byKey(neighbours.filter(edge -> edge[1] < edge[0]), 2, buckets);
      }
      JavaRDD<long[]> downward =
          byNode(neighbours.zipPartitions(neighbours, Components::largeStar), tasks);
      current = downward.zipPartitions(downward, Components::smallStar);
    }
  }

  private static JavaRDD<long[]> byNode(JavaRDD<long[]> edges, int tasks) {
    return Records.store(edges, 2, tasks, edge -> Hashing.part(edge[0], tasks)).rdd();
  }

  // Each step reads its edges twice, so that it holds one number for a node and no edge.

  /** In a star, a node that has a smaller neighbour has no other. */
  private static Iterator<long[]> outsideStars(Iterator<long[]> edges, Iterator<long[]> again) {
    LongMap least = LongMap.of(edges, 1);
    return Iterators.filter(again, edge -> least.get(edge[0], 0) < Math.min(edge[0], edge[1]));
  }

  /** Connects each node's larger neighbours to the least of it and its neighbours. */
  private static Iterator<long[]> largeStar(Iterator<long[]> edges, Iterator<long[]> again) {
    LongMap least = LongMap.of(edges, 1);
    return Iterators.each(
        Iterators.filter(again, edge -> edge[1] > edge[0]),
        edge -> new long[] {edge[1], Math.min(edge[0], least.get(edge[0], 0))});
  }

  /** Connects each node and its smaller neighbours to the least of those. */
  private static Iterator<long[]> smallStar(Iterator<long[]> edges, Iterator<long[]> again) {
    LongMap least = LongMap.of(edges, 1);
    Iterator<long[]> moved =
        Iterators.each(again, edge -> new long[] {edge[1], least.get(edge[0], 0)});
    return Iterators.concat(Iterators.filter(moved, edge -> edge[0] != edge[1]), least::entries);
  }

  private static Iterator<long[]> unionFind(Iterator<long[]> edges) {
    LongMap parents = new LongMap();
    edges.forEachRemaining(
        edge -> {
          long one = root(edge[0], parents);
          long other = root(edge[1], parents);
          if (one != other) {
            parents.put(Math.max(one, other), Math.min(one, other));
          }
        });
    return Iterators.each(parents.entries(), node -> new long[] {node[0], root(node[0], parents)});
  }

  /** It halves the path on its way. */
  private static long root(long start, LongMap parents) {
    long node = start;
    while (parents.has(node)) {
      long parent = parents.get(node, node);
      long grandparent = parents.get(parent, parent);
      parents.put(node, grandparent);
      node = grandparent;
    }
    return node;
  }
}
