package io.arraylane.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.arraylane.Arraylane;
import io.arraylane.Nearest;
import io.arraylane.config.Settings;
import io.arraylane.search.Hashing;
import io.arraylane.testing.Faults;
import io.arraylane.testing.Faults.Fault;
import io.arraylane.testing.Plans;
import io.arraylane.testing.TestSpark;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.api.java.UDF3;
import org.apache.spark.sql.expressions.UserDefinedFunction;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Every plan, with inputs that are not repeatable and a fault at each stage. The result must be the
 * cross join's for one version of the input, or the query must fail and say why.
 *
 * <p>Each stage gets one input and one fault, by the seed. {@code -Dfaults=all} gives it every one.
 */
public class JoinFaultsTest {
  private static final int PARTITIONS = 4;

  private static final int K = 2;

  /**
   * With wide payloads, so that they are fetched after the search, unless the plan carries them.
   */
  enum Plan {
    BROADCAST_LEFT("broadcast left", 40, 300, "256k", "true", 1, false),
    BROADCAST_RIGHT("broadcast right", 600, 40, "256k", "true", 1, true),
    BLOCKED("blocked", 150, 2100, "128b", "true", 1, true),
    SELF("self", 300, 300, "64b", "true", 1, true),
    BY_KEY("by key", 300, 280, "32b", "greatest(l.id % 20, 15) = greatest(r.id % 20, 15)", 1, true),
    BY_BOX("by box", 1300, 1300, "24b", "true", 1, false),
    BY_CELL("by cell", 1200, 1200, "128b", "true", 0.7, false);

    final String ran;
    final int lefts;
    final int rights;
    final String batch;
    final String condition;
    final double recall;
    final boolean isWide;

    Plan(
        String ran,
        int lefts,
        int rights,
        String batch,
        String condition,
        double recall,
        boolean isWide) {
      this.ran = ran;
      this.lefts = lefts;
      this.rights = rights;
      this.batch = batch;
      this.condition = condition;
      this.recall = recall;
      this.isWide = isWide;
    }

    int size() {
      return this == BY_BOX ? 2 : 12;
    }

    boolean pairs(long left, long right) {
      return this != BY_KEY || Math.max(left % 20, 15) == Math.max(right % 20, 15);
    }
  }

  /** In all of them, the rows of a partition come in another order each time. */
  enum Input {
    SAME_VALUES,
    /** New vectors each time, from a function that is marked as nondeterministic. */
    RANDOM,
    /** The same from a function that is not marked, as a model on a GPU would be. */
    SECRETLY_RANDOM
  }

  private final SparkSession spark = TestSpark.newSession();

  @BeforeEach
  void registerVector() {
    spark
        .udf()
        .register(
            "vector",
            (UDF3<Long, Long, Integer, float[]>) JoinFaultsTest::vector,
            DataTypes.createArrayType(DataTypes.FloatType, false));
  }

  @ParameterizedTest
  @EnumSource
  void aFaultNeverMakesAWrongPair(Plan plan) {
    spark.conf().set(Settings.BATCH_BYTES, plan.batch);
    Dataset<Row> undisturbed = join(plan, Input.SAME_VALUES);
    Faults.Outcome<List<Row>> expected =
        Faults.run(spark, Fault.LOST_OUTPUT, -1, undisturbed::collectAsList);
    assertThat(expected.error()).isNull();
    assertThat(Plans.text(undisturbed)).contains("ran " + plan.ran);
    check(plan, expected.result(), "no fault");

    List<Input> inputs = List.of(Input.values());
    List<Fault> faults = List.of(Fault.values());
    int combinations = inputs.size() * faults.size();
    int first = new Random(Long.getLong("seed", 1) * 31 + plan.ran.length()).nextInt(combinations);
    int hits = 0;
    for (int stage = 0; stage < expected.stages(); stage++) {
      for (int turn = 0;
          turn < ("all".equals(System.getProperty("faults")) ? combinations : 1);
          turn++) {
        // Steps of 4 change both the input and the fault from one stage to the next.
        int choice = (first + 4 * stage + turn) % combinations;
        Input input = inputs.get(choice % inputs.size());
        Fault fault = faults.get(choice / inputs.size());
        String name = "%s, %s, %s at stage %d".formatted(plan, input, fault, stage);
        Faults.Outcome<List<Row>> outcome =
            Faults.run(spark, fault, stage, join(plan, input)::collectAsList);
        hits += outcome.wasHit() && turn == 0 ? 1 : 0;
        if (outcome.error() != null) {
          assertThat(input).as(name + ": " + outcome.error()).isEqualTo(Input.SECRETLY_RANDOM);
          assertThat(ExceptionUtils.getStackTrace(outcome.error()))
              .as(name)
              .contains("computed it again, but got other rows");
        } else if (input == Input.SAME_VALUES) {
          assertThat(new HashSet<>(outcome.result()).equals(new HashSet<>(expected.result())))
              .as(name)
              .isTrue();
          assertThat(outcome.result()).as(name).hasSameSizeAs(expected.result());
        } else {
          check(plan, outcome.result(), name);
        }
      }
    }
    // Other vectors may need a stage fewer.
    assertThat(hits).as("stages that were hit").isGreaterThanOrEqualTo(expected.stages() - 2);
  }

  /**
   * Spark reruns only the lost tasks, and keeps the pairs that it derived from their first
   * attempts.
   */
  @ParameterizedTest
  @EnumSource
  void aSecondCollectDoesNotMixOldPairsWithNewRows(Input input) {
    spark.conf().set(Settings.BATCH_BYTES, Plan.BLOCKED.batch);
    Set<Integer> older = Faults.shuffles();
    Dataset<Row> join = join(Plan.BLOCKED, input);
    List<Row> first = join.collectAsList();
    Faults.loseOutputs(older, map -> map == 0);
    if (input == Input.SECRETLY_RANDOM) {
      assertThatThrownBy(join::collectAsList)
          .hasStackTraceContaining("computed it again, but got other rows");
    } else {
      assertThat(join.collectAsList()).containsExactlyInAnyOrderElementsOf(first);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"exclude", "per", "distinct_by"})
  void aFaultLeavesARetrievalFormUnchanged(String form) {
    spark.conf().set(Settings.BATCH_BYTES, Plan.BLOCKED.batch);
    Supplier<List<String>> query =
        () -> {
          // For its views of the two sides.
          join(Plan.BY_KEY, Input.SAME_VALUES);
          Dataset<Row> users = spark.table("l").selectExpr("id AS customer", "v");
          Dataset<Row> items = spark.table("r").selectExpr("id", "id % 7 AS topic", "text", "v");
          Nearest plain = Nearest.by("l2", "v").rank("n");
          Nearest nearest =
              switch (form) {
                case "exclude" ->
                    plain.exclude(
                        spark.range(Plan.BY_KEY.lefts).selectExpr("id AS customer", "id"));
                case "per" -> plain.per("topic");
                default -> plain.distinctBy("topic");
              };
          return TestSpark.lines(
                  Arraylane.nearestJoin(users, items, K, nearest)
                      .select("customer", "id", "text", "n"))
              .stream()
              .sorted()
              .toList();
        };
    Faults.Outcome<List<String>> expected = Faults.run(spark, Fault.LOST_OUTPUT, -1, query);
    assertThat(expected.result()).hasSize(Plan.BY_KEY.lefts * K * (form.equals("per") ? 7 : 1));
    // Each of the last three stages gets another fault.
    List<Fault> faults = List.of(Fault.values());
    for (int back = 1; back <= faults.size(); back++) {
      Faults.Outcome<List<String>> outcome =
          Faults.run(
              spark,
              faults.get((back + form.length()) % faults.size()),
              expected.stages() - back,
              query);
      assertThat(outcome.wasHit()).isTrue();
      assertThat(expected.result().equals(outcome.result()))
          .as("%d from the end: %s", back, outcome.error())
          .isTrue();
    }
  }

  private Dataset<Row> join(Plan plan, Input input) {
    UserDefinedFunction version =
        functions.udf(
            (UDF1<Long, Long>)
                id -> input == Input.SAME_VALUES ? 0 : TaskContext.get().taskAttemptId(),
            DataTypes.LongType);
    spark.udf().register("attempt", input == Input.RANDOM ? version.asNondeterministic() : version);
    table("l", plan.lefts, plan.size());
    if (plan.lefts == plan.rights) {
      spark.table("l").createOrReplaceTempView("r");
    } else {
      table("r", plan.rights, plan.size());
    }
    return spark.sql(
        "SELECT l.id, l.part, l.version, r.id, r.part, r.version, array_distance(l.v, r.v)%s FROM l JOIN r ON nearest_by(array_distance(l.v, r.v), %d, %s) AND %s"
            .formatted(plan.isWide ? ", l.text, r.text" : "", K, plan.recall, plan.condition));
  }

  private void table(String name, int rows, int size) {
    MapPartitionsFunction<Long, Long> inRandomOrder =
        ids -> {
          List<Long> all = new ArrayList<>();
          ids.forEachRemaining(all::add);
          Collections.shuffle(all);
          return all.iterator();
        };
    spark
        .range(0, rows, 1, 2)
        .repartition(PARTITIONS, functions.col("id"))
        .mapPartitions(inRandomOrder, Encoders.LONG())
        .selectExpr(
            "value AS id",
            "bigint(pmod(hash(value), %d)) AS part".formatted(PARTITIONS),
            "attempt(value) AS version")
        .selectExpr(
            "*",
            "vector(id, version, %d) AS v".formatted(size),
            "repeat(concat(id, '/', version, ' '), 20) AS text")
        .createOrReplaceTempView(name);
  }

  private static float[] vector(long id, long version, int size) {
    Random centre = new Random(Hashing.mix(id % 37));
    Random own = new Random(Hashing.mix(id * 1_000_003 + version));
    float[] vector = new float[size];
    for (int at = 0; at < size; at++) {
      vector[at] = (float) (centre.nextGaussian() + own.nextGaussian() / 5);
    }
    return vector;
  }

  private static void check(Plan plan, List<Row> pairs, String name) {
    Map<Long, Long> leftVersions = versions(pairs, 1, name);
    Map<Long, Long> rightVersions = versions(pairs, 4, name);
    List<float[]> rights =
        LongStream.range(0, plan.rights)
            .mapToObj(id -> vector(id, rightVersions.get(partitionOf(id)), plan.size()))
            .toList();
    Map<Long, List<Row>> byLeft =
        pairs.stream().collect(Collectors.groupingBy(pair -> pair.getLong(0)));
    assertThat(byLeft.size()).as(name).isEqualTo(plan.lefts);
    int found = 0;
    for (Map.Entry<Long, List<Row>> each : byLeft.entrySet()) {
      long id = each.getKey();
      float[] left = vector(id, leftVersions.get(partitionOf(id)), plan.size());
      double[] distances =
          IntStream.range(0, plan.rights)
              .filter(right -> plan.pairs(id, right))
              .mapToDouble(right -> distance(left, rights.get(right)))
              .sorted()
              .toArray();
      assertThat(each.getValue().stream().map(pair -> pair.getLong(3)))
          .as(name)
          .hasSize(K)
          .doesNotHaveDuplicates();
      for (Row pair : each.getValue()) {
        double distance = distance(left, rights.get((int) pair.getLong(3)));
        assertThat((double) pair.getFloat(6)).as(name).isCloseTo(distance, within(1e-4));
        assertThat(plan.pairs(id, pair.getLong(3))).as(name).isTrue();
        if (plan.isWide) {
          assertThat(pair.getString(7)).as(name).startsWith(id + "/" + pair.getLong(2) + " ");
          assertThat(pair.getString(8))
              .as(name)
              .startsWith(pair.getLong(3) + "/" + pair.getLong(5) + " ");
        }
        found += distance <= distances[K - 1] + 1e-5 ? 1 : 0;
      }
    }
    assertThat((double) found / pairs.size()).as(name).isGreaterThanOrEqualTo(plan.recall);
  }

  /** As Spark's hash partitioning has it. */
  private static long partitionOf(long id) {
    return Math.floorMod(Murmur3_x86_32.hashLong(id, 42), PARTITIONS);
  }

  /** The one version of each partition, from the columns of one side. */
  private static Map<Long, Long> versions(List<Row> pairs, int partColumn, String name) {
    Map<Long, Long> versions = new HashMap<>();
    for (Row pair : pairs) {
      long version = pair.getLong(partColumn + 1);
      assertThat(versions.computeIfAbsent(pair.getLong(partColumn), unused -> version))
          .as(name + ": two versions")
          .isEqualTo(version);
    }
    return versions;
  }

  private static double distance(float[] one, float[] other) {
    return Math.sqrt(
        IntStream.range(0, one.length).mapToDouble(at -> Math.pow(one[at] - other[at], 2)).sum());
  }
}
