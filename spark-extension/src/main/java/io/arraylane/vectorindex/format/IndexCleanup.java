package io.arraylane.vectorindex.format;

import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Removes the files that an index no longer needs. */
public final class IndexCleanup {
  /** How long a generation outlives the commit of the next, for the queries that still read it. */
  private static final Duration REPLACED_GRACE = Duration.ofHours(1);

  /** How long after its start a build without a manifest is taken for dead. */
  private static final Duration UNCOMMITTED_GRACE = Duration.ofHours(24);

  private IndexCleanup() {}

  /** {@code current} has won its commit. A build that began before that can no longer win. */
  public static void after(Manifest current, IndexCatalog catalog) throws IOException {
    Generation newest = current.generation();
    long now = System.currentTimeMillis();
    Set<String> kept = new HashSet<>(current.ownFiles());
    Set<Manifest.Covered> covered = new HashSet<>(current.files());
    long replaced = current.committed();
    for (Generation older : catalog.committed(newest.index()).toList()) {
      if (older.sequence() < newest.sequence() && now - replaced <= REPLACED_GRACE.toMillis()) {
        // The codes of deleted rows get no grace. A query that still reads them searches directly.
        Optional<Manifest> spared =
            catalog.read(older).filter(each -> covered.containsAll(each.files()));
        spared.ifPresent(each -> kept.addAll(each.ownFiles()));
        replaced = spared.map(Manifest::committed).orElse(replaced);
      }
    }
    Set<String> names = new HashSet<>(catalog.names());
    Predicate<Generation> isDead =
        each ->
            !catalog.has(each.manifest()) && now - each.started() > UNCOMMITTED_GRACE.toMillis();
    catalog.delete(
        catalog
            .files(
                each ->
                    each.index().equals(newest.index())
                        ? each.sequence() <= newest.sequence() || isDead.test(each)
                        : !names.contains(each.index()) && isDead.test(each))
            .filter(file -> !kept.contains(file)));
  }

  /** Removes all its files, and makes its running builds fail. */
  public static void drop(String name, IndexCatalog catalog) throws IOException {
    Predicate<Generation> isOwn = each -> each.index().equals(name);
    // A build looks for its marker after it has committed. If it found that, it is in the next
    // list.
    catalog.delete(catalog.files(isOwn).filter(Generation::isMarker));
    IndexCatalog rest = new IndexCatalog(catalog.folder);
    rest.delete(rest.files(isOwn));
    catalog.folder.tidy();
  }
}
