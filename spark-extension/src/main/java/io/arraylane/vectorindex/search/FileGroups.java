package io.arraylane.vectorindex.search;

import io.arraylane.shuffle.Cluster;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.RowAddress;
import io.arraylane.vectorindex.table.NumberedSplit;
import io.arraylane.vectorindex.table.SplitScan;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The covered files that a query reads, in groups. The candidates in one group share a bucket.
 *
 * @param groupOfFile by the file's number. It is -1 if the query does not read the file
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record FileGroups(int[] groupOfFile, int count) implements Serializable {
  private static final int MAX_GROUPS = 4096;

  static FileGroups of(List<NumberedSplit> covered, Manifest manifest, Cluster cluster) {
    List<ArrayList<Integer>> packed =
        SplitScan.pack(
            covered.stream().map(NumberedSplit::file).distinct().toList(),
            file -> manifest.files().get(file).file().length(),
            cluster);
    int[] groups = new int[manifest.files().size()];
    Arrays.fill(groups, -1);
    for (int at = 0; at < packed.size(); at++) {
      for (int file : packed.get(at)) {
        groups[file] = at % MAX_GROUPS;
      }
    }
    return new FileGroups(groups, Math.min(MAX_GROUPS, packed.size()));
  }

  int of(long address) {
    return groupOfFile[RowAddress.file(address)];
  }
}
