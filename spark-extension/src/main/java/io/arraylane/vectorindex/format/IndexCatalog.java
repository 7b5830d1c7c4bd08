package io.arraylane.vectorindex.format;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The indexes in a folder, as of one listing. Of each, the newest generation with a whole manifest
 * counts. No file is ever changed, so builds that die or race harm nothing.
 */
public final class IndexCatalog {
  /** How long a generation outlives the commit of the next, for the queries that still read it. */
  private static final Duration REPLACED_GRACE = Duration.ofHours(1);

  /** How long after its start a build without a manifest is taken for dead. */
  private static final Duration UNCOMMITTED_GRACE = Duration.ofHours(24);

  /** What a name stands for. */
  public sealed interface Found {}

  public record Usable(Manifest manifest) implements Found {}

  /** {@code reason} is a clause, such as "it is damaged". */
  public record Unusable(String reason) implements Found {}

  private final IndexFolder folder;
  private final Map<String, Long> lengths;
  private final NavigableMap<Generation, List<String>> generations =
      new TreeMap<>(Generation.NEWEST_FIRST.thenComparing(Generation::index));

  public IndexCatalog(IndexFolder folder) throws IOException {
    this.folder = folder;
    lengths = folder.list();
    for (String file : lengths.keySet()) {
      Generation.of(file)
          .ifPresent(each -> generations.computeIfAbsent(each, key -> new ArrayList<>()).add(file));
    }
  }

  public List<String> names() {
    return committed().map(Generation::index).distinct().sorted().toList();
  }

  private Stream<Generation> committed() {
    return generations.keySet().stream().filter(each -> lengths.containsKey(each.manifest()));
  }

  /** For one of the {@link #names}. */
  public Found find(String name) {
    String fault = null;
    for (Generation each : committed().filter(one -> one.index().equals(name)).toList()) {
      try {
        return new Usable(
            Blocks.readFile(
                folder,
                each.manifest(),
                lengths.get(each.manifest()),
                in -> Manifest.read(each, in)));
      } catch (Blocks.NewerFormat newer) {
        return new Unusable(newer.getMessage());
      } catch (DamagedIndexException damage) {
        fault = fault == null ? damage.getMessage() : fault;
      }
    }
    return new Unusable("it is damaged: " + fault);
  }

  /** Of all the index's files, also those that wait to be removed. */
  public long bytes(String name) {
    return files(each -> each.index().equals(name)).mapToLong(lengths::get).sum();
  }

  /** Starts a build. It writes a file, so that a folder which takes none fails at once. */
  public Generation begin(String name, Optional<String> dataFile) throws IOException {
    long last =
        generations.keySet().stream()
            .filter(each -> each.index().equals(name))
            .mapToLong(Generation::sequence)
            .max()
            .orElse(0);
    Generation generation =
        new Generation(name, last + 1, System.currentTimeMillis(), Generation.newRandom());
    folder.prepare(dataFile);
    folder.create(generation.file("started")).close();
    return generation;
  }

  /** Whether the build's first file is still there. To drop an index removes that too. */
  public boolean isWanted(Generation build) {
    return lengths.containsKey(build.file("started"));
  }

  public void commit(Manifest manifest) throws IOException {
    Blocks.writeFile(folder, manifest.generation().manifest(), manifest::write);
  }

  /** Removes what the build wrote, but for the parts that it kept, its model and its manifest. */
  public void removeLeftovers(Generation build, List<Part> parts) throws IOException {
    Set<String> kept = new HashSet<>(List.of(build.model(), build.manifest()));
    parts.forEach(part -> kept.add(part.name()));
    delete(files(build::equals).filter(file -> !kept.contains(file)));
  }

  public void abandon(Generation build) throws IOException {
    delete(files(build::equals));
    folder.tidy();
  }

  /** Removes the generations that were committed before this one, with no grace. */
  public void removeOlder(Generation current) throws IOException {
    Set<Generation> older =
        committed()
            .filter(each -> each.index().equals(current.index()))
            .filter(each -> Generation.NEWEST_FIRST.compare(each, current) > 0)
            .collect(Collectors.toSet());
    delete(files(older::contains));
  }

  /** Removes the generations of this index whose grace has passed, and dead builds of any. */
  public void removeExpired(Manifest current) throws IOException {
    long now = System.currentTimeMillis();
    if (now - current.committed() > REPLACED_GRACE.toMillis()) {
      removeOlder(current.generation());
    }
    delete(
        files(
            each ->
                !lengths.containsKey(each.manifest())
                    && now - each.started() > UNCOMMITTED_GRACE.toMillis()));
  }

  public void drop(String name) throws IOException {
    delete(files(each -> each.index().equals(name)));
    folder.tidy();
  }

  private Stream<String> files(Predicate<Generation> test) {
    return generations.entrySet().stream()
        .filter(each -> test.test(each.getKey()))
        .flatMap(each -> each.getValue().stream());
  }

  /** Manifests go first, so that a removal which dies leaves no index that lacks files. */
  private void delete(Stream<String> files) throws IOException {
    for (String file :
        files.sorted(Comparator.comparing(each -> !each.endsWith(".manifest"))).toList()) {
      folder.delete(file);
    }
  }
}
