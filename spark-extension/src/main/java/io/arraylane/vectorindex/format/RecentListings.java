package io.arraylane.vectorindex.format;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The names of the indexes that this JVM has lately found in each folder. An exact search needs
 * them only for EXPLAIN, which is not worth a request to the store for every query.
 */
public final class RecentListings {
  private static final Duration LIFE = Duration.ofHours(1);
  private static final int MOST_FOLDERS = 10_000;
  private static final Map<String, Listing> LISTINGS = new ConcurrentHashMap<>();

  private record Listing(long nanoTime, List<String> names) {}

  private RecentListings() {}

  /** None if the folder cannot be listed. */
  public static List<String> names(IndexFolder folder) {
    Listing last = LISTINGS.get(folder.toString());
    if (last == null || System.nanoTime() - last.nanoTime > LIFE.toNanos()) {
      if (LISTINGS.size() >= MOST_FOLDERS) {
        LISTINGS.clear();
      }
      last = new Listing(System.nanoTime(), list(folder));
      LISTINGS.put(folder.toString(), last);
    }
    return last.names;
  }

  private static List<String> list(IndexFolder folder) {
    try {
      return new IndexCatalog(folder).names();
    } catch (IOException | RuntimeException e) {
      return List.of();
    }
  }

  /** After a statement that may have changed them. */
  public static void forget(IndexFolder folder) {
    LISTINGS.remove(folder.toString());
  }
}
