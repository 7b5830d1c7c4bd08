package io.arraylane.shapes;

import java.util.Random;

/**
 * Expressions that the extension takes over, each of type DOUBLE. The tables hold small whole
 * numbers, so the order of a sum cannot change a bit.
 */
final class Scores {
  private static final String QUERY = "array(" + "1F, -2F, 0F, 3F, ".repeat(4) + "1F, 1F, 2F, 0F)";

  private final Random random;
  private final boolean usesOurFunctions;

  /** Without our functions, the same draws give the same values in Spark's own terms. */
  Scores(Random random, boolean usesOurFunctions) {
    this.random = random;
    this.usesOurFunctions = usesOurFunctions;
  }

  /** Each column is written as {@code @name}, for the caller to qualify. */
  String next() {
    String score = random.nextBoolean() ? sparksOwn() : ours();
    return "double(%s)"
        .formatted(
            switch (random.nextInt(16)) {
              case 0 -> score + " + @w";
              case 1 -> score + " + length(@name)";
              case 2 -> "CASE WHEN @g > 1 THEN " + score + " ELSE @w END";
              case 3 -> "coalesce(" + score + ", cbrt(@id))";
              default -> score;
            });
  }

  /** Another value for the column {@code v}, of the same type and size. */
  String nextVector() {
    return switch (random.nextInt(3)) {
      case 0 -> "transform(v, x -> 1F - x)";
      case 1 -> "zip_with(v, reverse(v), (x, y) -> greatest(x, y))";
      default -> transform() + "(v, x -> if(g = 1, abs(x), x))";
    };
  }

  String distance(String left, String right) {
    return usesOurFunctions
        ? "array_distance(%s, %s)".formatted(left, right)
        : "float(sqrt(%s))".formatted(sum(left, right, "(p - q) * (p - q)"));
  }

  private String sparksOwn() {
    return switch (random.nextInt(6)) {
      case 0 -> "array_max(transform(@v, x -> x * 2F))";
      case 1 -> "array_max(zip_with(@v, @u, (x, y) -> x * y + 1F))";
      case 2 -> "get(transform(@u, (x, i) -> x + i + @g), 1)";
      case 3 -> "aggregate(transform(@u, x -> abs(x)), 0D, (total, x) -> total + x)";
      default -> "transform(@v, x -> x * x + @g)[3]";
    };
  }

  private String ours() {
    return switch (random.nextInt(5)) {
      case 0 -> distance("@v", QUERY);
      case 1 ->
          usesOurFunctions ? "array_inner_product(@v, " + QUERY + ")" : sum("@v", QUERY, "p * q");
      case 2 -> norm();
      case 3 -> "array_max(%s(@u, x -> x * @g))".formatted(transform());
      default -> "array_min(transform(@u, x -> x + %s))".formatted(norm());
    };
  }

  private String norm() {
    return usesOurFunctions
        ? "array_norm(@v)"
        : "float(sqrt(%s))".formatted(sum("@v", "@v", "p * q"));
  }

  private String transform() {
    return usesOurFunctions ? "list_transform" : "transform";
  }

  private static String sum(String left, String right, String term) {
    return "aggregate(zip_with(%s, %s, (p, q) -> %s), 0F, (total, term) -> total + term)"
        .formatted(left, right, term);
  }
}
