package io.arraylane.index;

import java.util.Arrays;
import java.util.List;

/**
 * The positions of an array, sorted by the label at each: a counting sort.
 *
 * @param members the positions with label 0 in order, then those with label 1, and so on
 * @param starts where each label's positions begin in {@code members}, and then its length
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Buckets(int[] members, int[] starts) {
  public static Buckets of(int[] labels, int labelCount) {
    int[] starts = new int[labelCount + 1];
    for (int label : labels) {
      starts[label + 1]++;
    }
    for (int label = 0; label < labelCount; label++) {
      starts[label + 1] += starts[label];
    }
    int[] next = starts.clone();
    int[] members = new int[labels.length];
    for (int at = 0; at < labels.length; at++) {
      members[next[labels[at]]++] = at;
    }
    return new Buckets(members, starts);
  }

  public int start(int label) {
    return starts[label];
  }

  public int end(int label) {
    return starts[label + 1];
  }

  public int size(int label) {
    return end(label) - start(label);
  }

  /** The items at the positions that have this label. */
  public <T> List<T> select(int label, List<T> items) {
    return Arrays.stream(members, start(label), end(label)).mapToObj(items::get).toList();
  }
}
