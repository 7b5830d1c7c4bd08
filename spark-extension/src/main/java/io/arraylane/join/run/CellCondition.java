package io.arraylane.join.run;

import io.arraylane.search.PairCondition;
import io.arraylane.search.PairGroup;

/**
 * The join's conditions. In an approximate join two rows may share several cells, so it also turns
 * a pair away in all but the first of those. For one thread.
 */
final class CellCondition implements PairCondition<Payload> {
  private final PairCondition<Payload> joins;
  private boolean hasCells;
  private int cell;

  CellCondition(PairCondition<Payload> joins) {
    this.joins = joins;
  }

  void setHasCells(boolean value) {
    hasCells = value;
  }

  /** Call this just before searching the group. */
  PairGroup enter(RowBlock.Group group) {
    cell = group.cell();
    return group.rows();
  }

  @Override
  public boolean admits(Payload left, Payload right) {
    return (!hasCells || left.firstCellSharedWith(right) == cell) && joins.admits(left, right);
  }

  @Override
  public boolean admitsAll() {
    return !hasCells && joins.admitsAll();
  }

  @Override
  public boolean accepts(Payload left, Payload right, Double score) {
    return joins.accepts(left, right, score);
  }

  @Override
  public boolean acceptsAll() {
    return joins.acceptsAll();
  }

  @Override
  public Double value(Payload left, Payload right, Double score) {
    return joins.value(left, right, score);
  }
}
