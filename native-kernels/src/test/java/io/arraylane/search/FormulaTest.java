package io.arraylane.search;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Random formulas, run forwards in FLOAT and then backwards. */
class FormulaTest {
  @Test
  void aScoreIsNeverRuledOutOfReachingItsOwnValue() {
    Random random = new Random(1);
    int tight = 0;
    for (int round = 0; round < 50_000; round++) {
      float score = (float) (random.nextGaussian() * Math.pow(10, random.nextInt(7) - 3));
      double[] left = {(float) random.nextDouble(3)};
      double[] right = {(float) random.nextDouble(3)};
      List<Formula.Step> steps = new ArrayList<>();
      float value = score;
      for (int count = 1 + random.nextInt(4); count > 0; count--) {
        Formula.Source side = random.nextBoolean() ? Formula.Source.LEFT : Formula.Source.RIGHT;
        float term = (float) (side == Formula.Source.LEFT ? left : right)[0];
        float constant = (float) random.nextGaussian();
        int kind = random.nextInt(4);
        steps.add(
            switch (kind) {
              case 0 -> Formula.Step.of(Formula.Kind.ADD, constant);
              case 1 -> Formula.Step.of(Formula.Kind.MULTIPLY, constant);
              case 2 -> Formula.Step.withTerm(Formula.Kind.ADD, side, 0);
              default -> Formula.Step.withTerm(Formula.Kind.MULTIPLY, side, 0);
            });
        double[] results = {value + constant, value * constant, value + term, value * term};
        value = (float) results[kind];
      }
      Formula formula = new Formula(steps);
      double width = random.nextInt(2);
      double[] lows = {right[0] * (1 - width * random.nextDouble())};
      double[] highs = {right[0] + width};
      boolean atLeast = random.nextBoolean();
      double needed = formula.neededScore(value, atLeast, left, lows, highs);
      assertThat(atLeast == formula.rises() ? score < needed : score > needed)
          .as("%s of %s is %s, but needs %s", formula, score, value, needed)
          .isFalse();
      tight += Math.abs(needed - score) < 0.01 * Math.abs(score) ? 1 : 0;
    }
    assertThat(tight).as("bounds that are of use").isGreaterThan(15_000);
  }

  @Test
  void anOpaqueStepGivesADirectionButNoBound() {
    Formula formula =
        new Formula(
            List.of(
                Formula.Step.of(Formula.Kind.OPAQUE, -1), Formula.Step.of(Formula.Kind.ADD, 1)));
    double[] none = {};
    assertThat(formula.rises()).isFalse();
    assertThat(formula.neededScore(0.5, true, none, none, none)).isNaN();
  }
}
