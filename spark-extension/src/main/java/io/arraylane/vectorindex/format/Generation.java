package io.arraylane.vectorindex.format;

import java.io.Serializable;
import java.util.Comparator;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files that one build writes. Their names start with {@code
 * _index.<index>.<sequence>.<started>.<random>}.
 *
 * @param sequence one more than that of any manifest which the build saw
 * @param started in milliseconds since 1970
 */
public record Generation(String index, long sequence, long started, String random)
    implements Serializable {
  /** The newest first. Builds that raced are ordered alike by everyone. */
  static final Comparator<Generation> NEWEST_FIRST =
      Comparator.comparingLong(Generation::sequence)
          .thenComparingLong(Generation::started)
          .thenComparing(Generation::random)
          .reversed();

  private static final Pattern FILE =
      Pattern.compile("_index\\.(\\w+)\\.(\\d{1,18})\\.(\\d{1,18})\\.([0-9a-f]+)\\.[\\w-]+");

  static Optional<Generation> of(String file) {
    Matcher name = FILE.matcher(file);
    return name.matches()
        ? Optional.of(
            new Generation(
                name.group(1),
                Long.parseLong(name.group(2)),
                Long.parseLong(name.group(3)),
                name.group(4)))
        : Optional.empty();
  }

  static String newRandom() {
    return UUID.randomUUID().toString().replace("-", "").substring(16);
  }

  String file(String kind) {
    return "_index.%s.%s.%s.%s.%s".formatted(index, sequence, started, random, kind);
  }

  /** It is there until the build knows that it has won its commit. */
  String marker() {
    return file("started");
  }

  static boolean isMarker(String file) {
    return file.endsWith(".started");
  }

  String manifest() {
    return file("manifest");
  }

  String model() {
    return file("model");
  }
}
