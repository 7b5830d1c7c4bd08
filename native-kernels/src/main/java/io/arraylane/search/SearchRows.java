package io.arraylane.search;

import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Rows of one side of a search. The caller adds each row's embedding, and then the rest.
 *
 * @param <T> what else the caller keeps of a row
 */
public final class SearchRows<T> {
  private final EmbeddingBlock embeddings;
  private final List<T> payloads = new ArrayList<>();
  private final List<double[]> terms = new ArrayList<>();
  private long[] ids = new long[16];
  private CellSets cells;

  public SearchRows(Primitive precision) {
    embeddings = new EmbeddingBlock(precision);
  }

  public EmbeddingBlock embeddings() {
    return embeddings;
  }

  /**
   * Completes a row whose embedding has been added.
   *
   * @param id not negative, and no other row's of this side. It breaks ties
   * @param formulaTerms the row's operands of the {@link Formula}
   */
  public void add(long id, double[] formulaTerms, T payload) {
    if (count() == ids.length) {
      ids = Arrays.copyOf(ids, 2 * count());
    }
    ids[count()] = id;
    terms.add(formulaTerms);
    payloads.add(payload);
  }

  /**
   * Makes the search approximate. For each row, at least one cell, in ascending order. Rows of one
   * group with equal embeddings must have the same cells.
   */
  public void putInCells(int[][] cellsOfRows) {
    cells = new CellSets(cellsOfRows);
  }

  /** Null in an exact search. */
  CellSets cells() {
    return cells;
  }

  public void clear() {
    cells = null;
    embeddings.clear();
    payloads.clear();
    terms.clear();
  }

  public int count() {
    return payloads.size();
  }

  public long id(int row) {
    return ids[row];
  }

  public T payload(int row) {
    return payloads.get(row);
  }

  double[] terms(int row) {
    return terms.get(row);
  }
}
