package io.arraylane.join;

import io.arraylane.search.TopK;
import java.util.Iterator;

/** Left rows in memory, and the best pairs that they have met. */
record Seekers(RowBlock block, TopK<Payload> found) {
  /** Makes the search beat these pairs too, which other tasks found for the same rows. */
  Seekers knowing(Iterator<Pair> earlier) {
    RowIndex index = new RowIndex();
    for (int row = 0; row < block.rows.count(); row++) {
      index.add(block.rows.id(row));
    }
    earlier.forEachRemaining(
        pair ->
            found
                .cutoffs()
                .admit(index.find(pair.leftNumber()), pair.position(), pair.rightNumber()));
    return this;
  }
}
