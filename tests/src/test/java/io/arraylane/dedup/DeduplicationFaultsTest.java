package io.arraylane.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.Arraylane;
import io.arraylane.config.Settings;
import io.arraylane.testing.Faults;
import io.arraylane.testing.Faults.Fault;
import io.arraylane.testing.Faults.Outcome;
import io.arraylane.testing.TestSpark;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Each call, with a fault at a seeded choice of its stages. {@code -Dseed} and {@code -Dfaults}
 * choose others, and more. The rows arrive in no fixed order, and one input is not repeatable.
 */
@Tag("matrix")
class DeduplicationFaultsTest {
  private final SparkSession spark = TestSpark.newSession();
  private final long seed = Long.getLong("seed", 1);
  private final Random random = new Random(seed);
  private final Points points = Points.random(seed, 200, 20);

  @Test
  void deduplicate() {
    underFaults(
        table -> Points.ids(Arraylane.deduplicate(table, Points.orderedRule())),
        ids -> assertThat(ids).isEqualTo(points.kept(List.of())));
  }

  @Test
  void duplicates() {
    underFaults(
        table -> Points.byId(Arraylane.duplicates(table, Points.orderedRule()), "id_right"),
        survivors -> points.assertSurvivors(survivors, List.of()));
  }

  @Test
  void groups() {
    underFaults(
        table -> Points.byId(Arraylane.duplicateGroups(table, "id", Points.rule()), "group"),
        groups -> assertThat(groups).isEqualTo(points.groups()));
  }

  private <T> void underFaults(Function<Dataset<Row>, T> call, Consumer<T> check) {
    // Blocks of 64 KB, so that every stage has several tasks.
    spark.conf().set(Settings.BATCH_BYTES, "128b");
    Dataset<Row> repeatable = points.table(spark);
    Dataset<Row> changing =
        repeatable.selectExpr("*", "java_method('java.util.UUID', 'randomUUID') AS noise");
    Outcome<T> sound = Faults.run(spark, Fault.FAILED_TASK, -1, () -> call.apply(repeatable));
    assertThat(sound.error()).isNull();
    check.accept(sound.result());
    for (int run = 0; run < Integer.getInteger("faults", 3); run++) {
      Fault fault = Fault.values()[run % Fault.values().length];
      int stage = random.nextInt(sound.stages());
      Dataset<Row> table = random.nextBoolean() ? repeatable : changing;
      Outcome<T> outcome = Faults.run(spark, fault, stage, () -> call.apply(table));
      String description = "%s at stage %d, seed %d".formatted(fault, stage, seed);
      assertThat(outcome.wasHit()).as(description).isTrue();
      if (outcome.error() == null) {
        check.accept(outcome.result());
      } else {
        assertThat(table)
            .as(description + ExceptionUtils.getStackTrace(outcome.error()))
            .isSameAs(changing);
        assertThat(ExceptionUtils.getStackTrace(outcome.error()))
            .as(description)
            .containsAnyOf("InputChangedException", "indeterminate");
      }
    }
  }
}
