package io.arraylane.vectorindex.format;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The indexes in a folder, as of one listing. Of each, the newest generation that has all its files
 * counts. No file is ever changed, so a build that dies harms nothing.
 */
public final class IndexCatalog {
  /** What a name stands for. */
  public sealed interface Found {}

  public record Usable(Manifest manifest) implements Found {}

  /** {@code reason} is a clause, such as "it is damaged". */
  public record Unusable(String reason) implements Found {}

  final IndexFolder folder;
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

  /** The newest first. */
  Stream<Generation> committed(String name) {
    return committed().filter(each -> each.index().equals(name));
  }

  boolean has(String file) {
    return lengths.containsKey(file);
  }

  /** For one of the {@link #names}. If no generation is whole, a refresh can still mend one. */
  public Found find(String name) {
    Manifest newest = null;
    String fault = null;
    for (Generation each : committed(name).toList()) {
      try {
        Manifest manifest = manifestOf(each);
        if (isWhole(manifest)) {
          return new Usable(manifest);
        }
        newest = newest == null ? manifest : newest;
      } catch (Blocks.NewerFormat newer) {
        return new Unusable(newer.getMessage());
      } catch (DamagedIndexException damage) {
        fault = fault == null ? damage.getMessage() : fault;
      }
    }
    return newest == null ? new Unusable("it is damaged: " + fault) : new Usable(newest);
  }

  private Manifest manifestOf(Generation generation) {
    String file = generation.manifest();
    return Blocks.readFile(folder, file, lengths.get(file), in -> Manifest.read(generation, in));
  }

  /** Nothing if its manifest is damaged. */
  Optional<Manifest> read(Generation generation) {
    try {
      return Optional.of(manifestOf(generation));
    } catch (DamagedIndexException | Blocks.NewerFormat unreadable) {
      return Optional.empty();
    }
  }

  /** Whether all its files are there, with their lengths. */
  boolean isWhole(Manifest manifest) {
    return lengths.entrySet().containsAll(manifest.lengths().entrySet());
  }

  public void requireWhole(Manifest manifest) {
    if (!isWhole(manifest)) {
      throw new DamagedIndexException(
          manifest.generation().manifest(), "names a file that is gone or cut short");
    }
  }

  /** Whether its build may still take it back, or died before it had cleaned up. */
  public boolean isPending(Manifest manifest) {
    return has(manifest.generation().marker());
  }

  /** Of all the index's files, also those that wait to be removed. */
  public long bytes(String name) {
    return files(each -> each.index().equals(name)).mapToLong(lengths::get).sum();
  }

  Stream<String> files(Predicate<Generation> test) {
    return generations.entrySet().stream()
        .filter(each -> test.test(each.getKey()))
        .flatMap(each -> each.getValue().stream());
  }

  /** Manifests go first, so that a removal which dies leaves no index that lacks files. */
  void delete(Stream<String> files) throws IOException {
    for (String file :
        files.sorted(Comparator.comparing(each -> !each.endsWith(".manifest"))).toList()) {
      folder.delete(file);
    }
  }
}
