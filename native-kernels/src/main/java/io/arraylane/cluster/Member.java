package io.arraylane.cluster;

import io.arraylane.search.SearchRows;
import java.util.Comparator;

/** A row of a block, with the cluster, group and distance of the nearest centroid found. */
public record Member(int row, int cluster, int group, double distance) {
  /** By cluster and then by id, so that sums do not depend on the order in which rows arrived. */
  static Comparator<Member> order(SearchRows<?> rows) {
    return Comparator.comparingInt(Member::cluster).thenComparingLong(each -> rows.id(each.row()));
  }
}
