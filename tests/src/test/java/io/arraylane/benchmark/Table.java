package io.arraylane.benchmark;

import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table of the benchmark: {@code id}, a weight {@code w}, a group {@code g} and a vector {@code
 * v}.
 */
record Table(String name, long rows, int size, String vector) {
  static Table gaussian(String name, long rows, int size, String type) {
    return new Table(
        name,
        rows,
        size,
        "transform(sequence(1, %d), i -> CAST(randn(1) AS %s))".formatted(size, type));
  }

  /** Of a table that pyarrow writes. */
  static Table fromPyarrow(String name, long rows, int size) {
    return new Table(name, rows, size, null);
  }

  Path folder(Path data) {
    return data.resolve(name + "-" + rows);
  }

  String select() {
    return "SELECT id, float(rand(2)) AS w, int(id %% 100) AS g, %s AS v FROM range(0, %d, 1, %d)"
        .formatted(vector, rows, name.equals("t") ? 24 : 4);
  }

  /** The elements of the query vector, as each engine gets them in its SQL text. */
  String query(String suffix) {
    Random random = new Random(3);
    return IntStream.range(0, size)
        .mapToObj(i -> String.format(Locale.ROOT, "%.6f%s", random.nextGaussian(), suffix))
        .collect(Collectors.joining(", "));
  }
}
