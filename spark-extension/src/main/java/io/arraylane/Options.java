package io.arraylane;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The named arguments that {@link Nearest} and {@link Duplicate} collect for a table function. */
final class Options {
  private final Map<String, Object> values = new HashMap<>();

  void set(String name, Object value) {
    values.put(name, value);
  }

  /** Appends to an argument that is a list. */
  void add(String name, Object first, Object[] more) {
    List<Object> all = new ArrayList<>((List<?>) values.getOrDefault(name, List.of()));
    all.add(first);
    all.addAll(List.of(more));
    values.put(name, all);
  }

  /** A new map of these arguments and those. */
  Map<String, Object> with(Map<String, Object> others) {
    Map<String, Object> all = new HashMap<>(values);
    all.putAll(others);
    return all;
  }
}
