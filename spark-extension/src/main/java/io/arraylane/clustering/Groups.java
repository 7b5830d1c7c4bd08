package io.arraylane.clustering;

import io.arraylane.cluster.Grouping;
import io.arraylane.clustering.StoredVectors.Selection;
import io.arraylane.index.Partitioner;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Shared;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Groups of near vectors, each a bucket of the shuffle.
 *
 * @param grouping null where all the vectors form one group
 */
record Groups(Shared<Grouping> grouping, int count, Setup setup) implements Serializable {
  private static final int BATCH = 256;

  /** At most so many groups for the selected vectors. One task trains them, from a sample. */
  static Groups train(StoredVectors vectors, Selection selection, int count, long seed) {
    Setup setup = vectors.setup();
    if (count == 1) {
      return new Groups(null, 1, setup);
    }
    double fitting = Math.max(4.0 * count + 32, (double) setup.rowsPerBlock());
    double wanted = Math.min((double) Partitioner.POINTS_PER_CELL * count, fitting);
    Selection sample = vectors.sample(Math.min(wanted, (double) vectors.count(selection)));
    Grouping trained =
        vectors
            .collect(
                List.of(sample),
                List.of(),
                Grouping.class,
                part ->
                    Grouping.train(
                        vectors.list(part).stream().map(StoredVector::vector).toList(),
                        count,
                        seed,
                        setup.kernels()))
            .get(0);
    return new Groups(new Shared<>(vectors.stored().context(), trained), trained.groups(), setup);
  }

  /** Stores the selected vectors again, each in its group. */
  StoredVectors store(StoredVectors vectors, Selection selection) {
    return StoredVectors.write(
        vectors.split(selection),
        List.of(vectors),
        count,
        0,
        (task, part, counters) -> place(vectors.read(part)));
  }

  /** In a task: gives each vector its nearest group. */
  Iterator<StoredVector> place(Iterator<StoredVector> vectors) {
    if (grouping == null) {
      return Iterators.each(vectors, vector -> vector.inGroup(0));
    }
    return Iterators.flatten(
        Iterators.grouped(vectors, BATCH),
        batch -> {
          int[] groups =
              grouping
                  .value()
                  .groupsOf(batch.stream().map(StoredVector::vector).toList(), setup.kernels());
          return IntStream.range(0, groups.length)
              .mapToObj(at -> batch.get(at).inGroup(groups[at]))
              .iterator();
        });
  }
}
