package io.arraylane.clustering;

import io.arraylane.cluster.Member;
import io.arraylane.interop.Iterators;
import io.arraylane.search.SearchRows;
import io.arraylane.vector.FlatVector;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.TreeSet;

/**
 * Moves the centroids of empty clusters onto the rows that are farthest from any centroid. Such a
 * cluster keeps that row for good, so repeating this ends with no empty cluster, or with every row
 * on a centroid.
 */
final class EmptyClusters {
  private EmptyClusters() {}

  static Centroids refill(LloydStep counted, StoredVectors rows) {
    Setup setup = rows.setup();
    Centroids centroids = counted.centroids();
    StoredVectors old = centroids.vectors();
    int most = (int) Math.min(counted.empty(), setup.rowsPerBlock());
    StoredVectors candidates =
        StoredVectors.write(
            LloydStep.blocks(rows, rows.all(), setup.k()),
            List.of(rows, old),
            1,
            0,
            (task, selection, counters) -> {
              SearchRows<Integer> block = rows.block(selection);
              List<Member> members = centroids.assignExactly(block);
              return farthest(Iterators.each(members.iterator(), each -> row(block, each)), most);
            });
    if (candidates.count() == 0) {
      throw Setup.error(
          "only %d vectors are distinct, which is too few for %d clusters",
          setup.k() - counted.empty(), setup.k());
    }
    return centroids.movedTo(
        StoredVectors.write(
            List.of(candidates.all()),
            List.of(candidates, old),
            centroids.groups().count(),
            0,
            (task, all, counters) -> {
              Iterator<StoredVector> far = farthest(candidates.read(all), most);
              Iterator<StoredVector> refilled =
                  Iterators.each(
                      old.readInOrder(old.all()),
                      centroid ->
                          centroid.weight() == 0 && far.hasNext()
                              ? new StoredVector(centroid.id(), 0, far.next().vector(), 0, 0)
                              : centroid);
              return centroids.groups().place(refilled);
            }));
  }

  private static StoredVector row(SearchRows<Integer> block, Member member) {
    return new StoredVector(0, 0, block.embeddings().elements(member.row()), 1, member.distance());
  }

  /** Distinct rows that are not on a centroid, the farthest first. */
  private static Iterator<StoredVector> farthest(Iterator<StoredVector> rows, int most) {
    TreeSet<StoredVector> kept =
        new TreeSet<>(
            Comparator.comparingDouble((StoredVector row) -> -row.distance())
                .thenComparing(StoredVector::vector, EmptyClusters::compare));
    rows.forEachRemaining(
        row -> {
          if (row.distance() > 0 && kept.add(row) && kept.size() > most) {
            kept.pollLast();
          }
        });
    return kept.iterator();
  }

  private static int compare(FlatVector one, FlatVector other) {
    for (int i = 0; i < one.rows(); i++) {
      if (one.doubleAt(i) != other.doubleAt(i)) {
        return Double.compare(one.doubleAt(i), other.doubleAt(i));
      }
    }
    return 0;
  }
}
