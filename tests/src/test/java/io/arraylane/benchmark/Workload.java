package io.arraylane.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** One job, as each engine spells it. In each statement, the table has its own name. */
record Workload(String name, Table table, List<Entry> entries) {
  /**
   * @param work what the query's time is divided by, where a slow engine gets a smaller job
   * @param sameInArraylane that smaller job for Arraylane, to compare answers; null if it is the
   *     same
   * @param goal how many times as fast Arraylane is meant to be, or 0
   */
  record Entry(
      Engine engine, String setUp, String sql, double work, String sameInArraylane, double goal) {
    Entry(Engine engine, String sql, double goal) {
      this(engine, null, sql, 1, null, goal);
    }
  }

  Optional<Entry> entry(Engine engine) {
    return entries.stream().filter(each -> each.engine() == engine).findFirst();
  }

  /** The same, with its table's {@link Floor} measured beside it. */
  Workload withFloor() {
    List<Entry> all = new ArrayList<>(entries);
    all.add(new Entry(Engine.FLOOR, "SELECT sum(id) FROM " + table.name(), 0));
    return new Workload(name, table, all);
  }

  Workload(String name, Table table, Entry... entries) {
    this(name, table, List.of(entries));
  }
}
