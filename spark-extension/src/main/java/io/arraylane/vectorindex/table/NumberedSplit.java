package io.arraylane.vectorindex.table;

import io.arraylane.shuffle.Cluster;
import io.arraylane.vectorindex.format.DataFile;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A split, and the number of its file. Files that the index does not cover have the last. */
public record NumberedSplit(TableSplit split, int file) implements Serializable {
  public static List<ArrayList<NumberedSplit>> pack(List<NumberedSplit> splits, Cluster cluster) {
    return SplitScan.pack(splits, each -> each.split.bytes(), cluster);
  }

  /** A file that has no number yet gets the next. */
  public static List<NumberedSplit> of(List<TableSplit> splits, Map<DataFile, Integer> numbers) {
    Map<DataFile, Integer> all = new HashMap<>(numbers);
    splits.forEach(split -> all.putIfAbsent(split.file(), all.size()));
    return splits.stream().map(split -> new NumberedSplit(split, all.get(split.file()))).toList();
  }
}
