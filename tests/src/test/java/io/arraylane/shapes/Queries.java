package io.arraylane.shapes;

import java.util.Random;

/**
 * Stacks operators at random. Each takes and gives the columns of {@link Tables}, so any can stand
 * on any other, and none depends on the order in which rows arrive.
 *
 * <p>Faults lie where one operator relies on what another promises. So a query has a favourite key
 * and a favourite score, which most of its operators use.
 */
final class Queries {
  static final String TOTAL_ORDER = " ORDER BY ALL NULLS FIRST";

  private final Random random;
  private final Scores scores;
  private final String favouriteScore;
  private final String favouriteKey;

  Queries(Random random, boolean usesOurFunctions) {
    this.random = random;
    scores = new Scores(random, usesOurFunctions);
    favouriteScore = scores.next();
    favouriteKey = pick("id", "id", "g", "w", "w");
  }

  String next() {
    String first = oneIn(4) ? union(partitioned()) : operator(scan());
    String input = stack(first, oneIn(3) ? 1 + random.nextInt(2) : 0);
    String columns = pick("*", "*", "id, w", "g, w, name", "w, name", "id, " + score() + " AS s");
    return "SELECT %s FROM (%s)%s".formatted(columns, input, oneIn(6) ? TOTAL_ORDER : "");
  }

  private String stack(String input, int operators) {
    String query = input;
    for (int i = 0; i < operators; i++) {
      query = operator(query);
    }
    return query;
  }

  /** Already partitioned by the favourite key, so that Spark may leave out a shuffle above it. */
  private String partitioned() {
    return favouriteKey.equals("id") ? scan("bucketed_a") : repartition(scan());
  }

  private String scan() {
    return scan(
        oneIn(7)
            ? pick("cached", "scored")
            : pick("plain", "plain", "bucketed_a", "bucketed_a", "partitioned", "orc"));
  }

  private String scan(String table) {
    String query = "SELECT * FROM " + table;
    // Batches reach only the operators next to a scan.
    return switch (random.nextInt(5)) {
      case 0, 1 -> filter(query);
      case 2 -> project(query);
      default -> query;
    };
  }

  private String operator(String input) {
    return switch (random.nextInt(16)) {
      case 0 -> filter(input);
      case 1 -> project(input);
      case 2, 3 -> oneIn(3) ? repartition(input) : union(repartition(input));
      case 4, 5 -> union(input);
      case 6, 7 -> oneIn(3) ? sort(input) : aggregate(sort(input));
      case 8 -> window(input);
      case 9 -> aggregate(input);
      case 10, 11 -> join(input);
      case 12 -> limit(input);
      case 13 -> subquery(input);
      case 14 -> userFunction(input);
      default -> oneIn(2) ? userFunction(input) : explode(input);
    };
  }

  private String filter(String input) {
    String test =
        pick(
            "%s > 0",
            "%s > w",
            "%s + id > 40",
            "id %% 3 > 0 AND %s < 17",
            "name NOT LIKE '%%1' AND (%s IS NULL OR g > 1)");
    return "SELECT * FROM (%s) WHERE %s".formatted(input, test.formatted(score()));
  }

  private String project(String input) {
    return oneIn(4)
        ? "SELECT id, g, w, name, %s AS v, u FROM (%s)".formatted(scores.nextVector(), input)
        : withW(score(), input);
  }

  private String repartition(String input) {
    String key = key();
    if (key.equals("w") && !oneIn(4)) {
      String score = score();
      return withW(
          score,
          "SELECT * FROM (%s) %s BY %s"
              .formatted(input, pick("DISTRIBUTE", "DISTRIBUTE", "CLUSTER"), score));
    }
    String hint =
        pick(
            "REPARTITION(4, %s)",
            "REPARTITION(%s)",
            "REPARTITION_BY_RANGE(3, %s)",
            "REBALANCE(%s)",
            "REPARTITION(3)",
            "COALESCE(1)");
    return "SELECT /*+ %s */ * FROM (%s)".formatted(hint.replace("%s", key), input);
  }

  /** Mostly of two sides that are partitioned alike, and under an operator that can use that. */
  private String union(String input) {
    String other = oneIn(4) ? scan() : input.replace("bucketed_a", "bucketed_b");
    String all = "(%s) UNION ALL (%s)".formatted(input, other);
    return switch (random.nextInt(8)) {
      case 0, 1 -> "(%s) UNION (%s)".formatted(input, other);
      case 2 -> "(%s) %s (%s)".formatted(input, pick("INTERSECT", "EXCEPT ALL"), filter(other));
      case 3, 4 -> aggregate(all);
      case 5 -> window(all);
      default -> all;
    };
  }

  private String sort(String input) {
    // Often a column that only the score reads besides.
    String scored = favouriteScore.contains("@v") ? "v" : "u";
    return "SELECT * FROM (%s) %s BY %s, %s"
        .formatted(
            input,
            oneIn(4) ? "ORDER" : "SORT",
            key(),
            oneIn(2) ? scored : pick("w", "name DESC", "id", score()));
  }

  private String window(String input) {
    String partition = "PARTITION BY " + key();
    if (oneIn(2)) {
      return withW("double(sum(bigint(%s)) OVER (%s))".formatted(score(), partition), input);
    }
    String ranked =
        withW(
            "double(%s() OVER (%s ORDER BY %s %s))"
                .formatted(pick("rank", "dense_rank"), partition, score(), direction()),
            input);
    return oneIn(2) ? ranked : "SELECT * FROM (%s) WHERE w <= 2".formatted(ranked);
  }

  /** The types of its results decide which of Spark's three aggregate operators runs. */
  private String aggregate(String input) {
    String key = oneIn(8) ? "" : key();
    String total =
        pick(
                "max(%s)",
                "min(%s)",
                "sum(bigint(%s))",
                "count(DISTINCT %s)",
                "size(collect_list(%s))",
                "max(%s) FILTER (WHERE id %% 2 = 0)")
            .formatted(score());
    // The same in every row of a group, but Spark keeps a sort below it.
    String last = "last(string(bigint(%s)))".formatted(key.isEmpty() ? "0" : key);
    return "SELECT %s AS id, %s AS g, %s AS w, %s AS name, %s FROM (%s) t%s"
        .formatted(
            key.equals("id") ? "id" : "count(*)",
            key.equals("g") ? "g" : "int(%s) %% 5".formatted(total),
            key.equals("w") ? "w" : "double(%s)".formatted(total),
            oneIn(3) ? pick("max(name)", "string(count(*))") : last,
            oneIn(3) ? "max(v) AS v, min(u) AS u" : "array_repeat(2F, 20) AS v, array(1F, 3F) AS u",
            input,
            key.isEmpty() ? "" : " GROUP BY t." + key);
  }

  private String join(String input) {
    String other =
        oneIn(3) ? input.replace("bucketed_a", "bucketed_b") : stack(scan(), random.nextInt(2));
    String equalKeys = "a.%1$s = b.%1$s AND abs(a.id - b.id) < 3".formatted(key());
    String score = qualifiableScore();
    String condition =
        pick(
            equalKeys,
            equalKeys,
            "%s AND %s <= %s".formatted(equalKeys, of("a.", score), of("b.", score)),
            "%s = %s AND abs(a.id - b.id) < 3".formatted(of("a.", score), of("b.", score)),
            scores.distance("a.v", "b.v") + " < 9");
    String kind = pick("INNER", "INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI");
    String columns =
        kind.equals("SEMI") || kind.equals("ANTI")
            ? "a.*"
            : "a.id, b.g, %s AS w, a.name, b.v, a.u"
                .formatted(pick("a.w", "b.w", of("a.", score), of("b.", score)));
    String hint = pick("", "", "/*+ MERGE(b) */ ", "/*+ SHUFFLE_HASH(b) */ ");
    return "SELECT %s%s FROM (%s) a %s JOIN (%s) b ON %s"
        .formatted(condition.contains(" = ") ? hint : "", columns, input, kind, other, condition);
  }

  private String limit(String input) {
    if (oneIn(4)) {
      return "SELECT * FROM (%s) LIMIT 1000000".formatted(input);
    }
    return "SELECT * FROM (%s) ORDER BY %s %s, id, g, w NULLS LAST, name, v, u LIMIT %d%s"
        .formatted(
            input,
            pick(score(), "w"),
            direction(),
            1 + random.nextInt(20),
            oneIn(3) ? " OFFSET 2" : "");
  }

  private String subquery(String input) {
    String other = stack(scan(), random.nextInt(2));
    if (oneIn(5)) {
      return withW(
          "double(%s)".formatted(scores.distance("v", "s")),
          "SELECT *, (SELECT max(v) FROM (%s)) AS s FROM (%s)".formatted(other, input));
    }
    String test =
        pick(
            "%1$s > (SELECT min(%1$s) FROM (%2$s))",
            "%1$s IN (SELECT %1$s FROM (%2$s) WHERE id < 30)",
            "EXISTS (SELECT 1 FROM (%2$s) i WHERE i.id = o.id AND %1$s > o.w)",
            "NOT EXISTS (SELECT 1 FROM (%2$s) i WHERE i.id = o.id AND %1$s > 5)",
            "w < (SELECT max(%1$s) FROM (%2$s) i WHERE i.g = o.g)");
    return "SELECT * FROM (%s) o WHERE %s".formatted(input, test.formatted(score(), other));
  }

  private String userFunction(String input) {
    String call = pick("row_half(%s)", "batch_half(%s)", "batch_half(w)", "batch_length(u) + %s");
    call = call.replace("%s", score());
    return oneIn(3) ? "SELECT * FROM (%s) WHERE %s > 1".formatted(input, call) : withW(call, input);
  }

  private String explode(String input) {
    return "SELECT id, g, double(e) AS w, name, v, u FROM (%s) LATERAL VIEW explode(slice(%s, 1, 2)) AS e"
        .formatted(input, scores.nextVector());
  }

  private static String withW(String value, String input) {
    return "SELECT id, g, %s AS w, name, v, u FROM (%s)".formatted(value, input);
  }

  private String score() {
    return of("", qualifiableScore());
  }

  private String qualifiableScore() {
    return oneIn(4) ? scores.next() : favouriteScore;
  }

  private static String of(String qualifier, String score) {
    return score.replace("@", qualifier);
  }

  private String key() {
    return oneIn(6) ? pick("id", "g", "w") : favouriteKey;
  }

  /** Always stated where it ascends, since our distances have another default. */
  private String direction() {
    return pick("NULLS FIRST", "NULLS LAST", "DESC", "DESC NULLS FIRST");
  }

  private boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
