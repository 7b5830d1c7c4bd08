package io.arraylane.index;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CalibratorTest {
  @Test
  void aRadiusFromASampleGivesTheRecallOnAllRows() {
    int reached = 0;
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      // A row's matches are found or missed together. The true recall of a radius is that radius.
      List<Calibrator.Row> rows =
          Stream.generate(random::nextFloat)
              .limit(500)
              .map(radius -> new Calibrator.Row(new float[] {radius, radius, radius}, 3))
              .toList();
      float radius = new Calibrator(rows).leastRadius(estimate -> estimate.lowerLimit() >= 0.9);
      assertThat(radius).isLessThan(0.97f);
      reached += radius >= 0.9 ? 1 : 0;
    }
    assertThat(reached).isGreaterThanOrEqualTo(196);
  }

  @Test
  void aSampleThatIsTooSmallProvesNothing() {
    List<Calibrator.Row> rows = Collections.nCopies(20, new Calibrator.Row(new float[] {0}, 1));
    assertThat(new Calibrator(rows).leastRadius(estimate -> estimate.lowerLimit() >= 0.95))
        .isInfinite();
  }

  @Test
  void rowsCountByTheirWeight() {
    Calibrator calibrator =
        new Calibrator(
            List.of(
                new Calibrator.Row(new float[] {1}, 1), new Calibrator.Row(new float[] {1, 2}, 6)));
    assertThat(calibrator.estimate(1).recall()).isEqualTo(4.0 / 7);
  }
}
