package io.arraylane.vectorindex.format;

import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The commit of one build, on a store that has no locks and no atomic rename.
 *
 * <p>A build may share files with the generation that it started from, and another build may remove
 * those. So of the builds that start from one generation, at most one counts. Each writes its
 * manifest and then lists the folder, and takes the manifest back if it sees a rival's.
 */
public final class IndexCommit {
  public final Generation generation;
  private final IndexFolder folder;

  /**
   * Writes the build's first file, so that a folder which takes none fails at once.
   *
   * @param base the listing from which the build starts
   */
  public IndexCommit(IndexCatalog base, String name, Optional<String> dataFile) throws IOException {
    folder = base.folder;
    long last = base.committed(name).mapToLong(Generation::sequence).max().orElse(0);
    generation = new Generation(name, last + 1, System.currentTimeMillis(), Generation.newRandom());
    folder.prepare(dataFile);
    try {
      folder.create(generation.marker()).close();
    } catch (IOException e) {
      throwUnlessRivalled(e);
    }
  }

  /** A rival that has won removes this build's files, even as they are written. */
  private void throwUnlessRivalled(IOException error) throws IOException {
    if (!hasRival(new IndexCatalog(folder))) {
      throw error;
    }
  }

  /** Whether the index has been neither dropped nor committed by another since the build began. */
  public boolean canSucceed() throws IOException {
    return isUnrivalled(new IndexCatalog(folder));
  }

  private boolean isUnrivalled(IndexCatalog now) {
    return now.has(generation.marker()) && !hasRival(now);
  }

  private boolean hasRival(IndexCatalog now) {
    return now.committed(generation.index())
        .anyMatch(each -> each.sequence() >= generation.sequence() && !each.equals(generation));
  }

  /** Whether the manifest now counts. If it does, the files that it makes useless are removed. */
  public boolean commit(Manifest manifest) throws IOException {
    if (!canSucceed()) {
      abandon();
      return false;
    }
    try {
      Blocks.writeFile(folder, generation.manifest(), manifest::write);
    } catch (IOException e) {
      throwUnlessRivalled(e);
      withdraw(new IndexCatalog(folder));
      return false;
    }
    IndexCatalog now = new IndexCatalog(folder);
    if (!isUnrivalled(now) || !now.isWhole(manifest)) {
      withdraw(now);
      return false;
    }
    IndexCleanup.after(manifest, now);
    return true;
  }

  /** A build that saw the manifest may share its parts, so those are left to its cleanup. */
  private void withdraw(IndexCatalog now) throws IOException {
    if (now.committed(generation.index()).allMatch(generation::equals)) {
      abandon();
    } else {
      now.delete(Stream.of(generation.manifest(), generation.model(), generation.marker()));
    }
  }

  /** Removes all that the build wrote. */
  public void abandon() throws IOException {
    IndexCatalog now = new IndexCatalog(folder);
    now.delete(now.files(generation::equals));
    folder.tidy();
  }
}
