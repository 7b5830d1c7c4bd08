package io.arraylane.function.metric;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.eval.Operand;
import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Simd;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** SIMD and scalar kernels against exact arithmetic. */
class EmbeddingAccuracyTest {
  private static final MathContext DIGITS = new MathContext(40);
  private static final double[] FLOAT_SCALES = {1, 1e-3, 2e25, 1e-25, 1e37, 1e-42};
  private static final double[] DOUBLE_SCALES = {1, 1e-3, 5e170, 1e-170, 1e305, 1e-315};

  @Test
  void simdIsLoaded() {
    assertThat(Simd.obstacle()).isEmpty();
    assertThat(Simd.bits()).isGreaterThanOrEqualTo(128);
    assertThat(Kernels.FASTEST.reductions().getClass().getSimpleName()).isEqualTo("SimdReductions");
  }

  @ParameterizedTest
  @EnumSource(names = {"FLOAT", "DOUBLE"})
  void everySizeIsWithinTheBound(Primitive precision) {
    Random random = new Random(1);
    double[] scales = precision == Primitive.FLOAT ? FLOAT_SCALES : DOUBLE_SCALES;
    for (int size :
        IntStream.concat(IntStream.rangeClosed(1, 130), IntStream.of(768, 1536)).toArray()) {
      for (double scale : scales) {
        double other = random.nextBoolean() ? scale : scales[random.nextInt(scales.length)];
        check(
            precision,
            vector(random, precision, size, scale, -1),
            vector(random, precision, size, other, -1));
      }
    }
    // Without signs no rounding error cancels, and equal terms all round the same way.
    check(
        precision,
        vector(random, precision, 100_000, 1, 0),
        vector(random, precision, 100_000, 1, 0));
    check(
        precision,
        vector(random, precision, 100_000, scales[2], -1),
        vector(random, precision, 100_000, 1, 0));
    double[] equal = new double[100_000];
    Arrays.fill(equal, 0.1f);
    check(precision, equal, equal);
  }

  @Property(seed = "7", tries = 300)
  void elementsOfMixedMagnitudeAreWithinTheBound(
      @ForAll long seed, @ForAll @IntRange(min = 1, max = 70) int size, @ForAll boolean wide) {
    Random random = new Random(seed);
    Primitive precision = wide ? Primitive.DOUBLE : Primitive.FLOAT;
    double[] scales = wide ? DOUBLE_SCALES : FLOAT_SCALES;
    Supplier<double[]> mixed =
        () ->
            random
                .ints(size, 0, scales.length)
                .mapToDouble(i -> vector(random, precision, 1, scales[i], -1)[0])
                .toArray();
    check(precision, mixed.get(), mixed.get());
  }

  @Test
  void compiledCodeGivesTheBitsThatColdCodeGave() {
    Random random = new Random(2);
    double[] a = vector(random, Primitive.FLOAT, 777, 1, -1);
    double[] b = vector(random, Primitive.FLOAT, 777, 1, -1);
    for (Primitive precision : List.of(Primitive.FLOAT, Primitive.DOUBLE)) {
      EmbeddingCalculator calculator =
          load(new EuclideanDistance(), precision, Kernels.FASTEST, a, b);
      calculator.calculate();
      double cold = calculator.scalar();
      for (int i = 0; i < 200_000; i++) {
        calculator.calculate();
      }
      assertThat(calculator.scalar()).isEqualTo(cold);
    }
  }

  @ParameterizedTest
  @EnumSource(Kernels.class)
  void nanAndInfinityHaveNoScoreAndZeroHasNoDirection(Kernels kernels) {
    for (Primitive precision : List.of(Primitive.FLOAT, Primitive.DOUBLE)) {
      double[] twos = DoubleStream.generate(() -> 2).limit(33).toArray();
      assertThat(load(new Cosine(false), precision, kernels, new double[33], twos).calculate())
          .isEqualTo(Validity.NULL);
      for (int at = 0; at < twos.length; at++) {
        double[] spoiled = twos.clone();
        spoiled[at] =
            new double[] {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY}[at % 3];
        for (Metric metric :
            List.of(
                new InnerProduct(false),
                new EuclideanDistance(),
                new ManhattanDistance(),
                new Cosine(true))) {
          for (double[] other : List.of(twos, spoiled, new double[33])) {
            assertThat(load(metric, precision, kernels, spoiled, other).calculate())
                .isEqualTo(Validity.NULL);
            assertThat(load(metric, precision, kernels, other, spoiled).calculate())
                .isEqualTo(Validity.NULL);
          }
        }
        EmbeddingCalculator norm = load(new Norm(), precision, kernels, spoiled, twos);
        assertThat(norm.calculate()).isEqualTo(Validity.VALID);
        assertThat(Double.valueOf(norm.scalar())).isEqualTo(Double.valueOf(Math.abs(spoiled[at])));
      }
    }
  }

  @Test
  void bytesScoreExactlyAtTheLargestSize() {
    byte[] lowest = new byte[100_003];
    byte[] highest = new byte[100_000];
    Arrays.fill(lowest, 3, lowest.length, Byte.MIN_VALUE);
    Arrays.fill(highest, Byte.MAX_VALUE);
    Map.of(
            new InnerProduct(false),
            -128.0 * 127 * 100_000,
            new EuclideanDistance(),
            Math.sqrt(255.0 * 255 * 100_000),
            new ManhattanDistance(),
            255.0 * 100_000)
        .forEach(
            (metric, exact) -> {
              EmbeddingCalculator calculator =
                  new EmbeddingCalculator(metric, Primitive.DOUBLE, 100_000, Kernels.FASTEST);
              calculator.slot(0).load(Primitive.BYTE, lowest, 3, 100_000);
              calculator.slot(1).load(Primitive.BYTE, highest, 0, 100_000);
              assertThat(calculator.slot(0).narrowestWith(calculator.slot(1)))
                  .isEqualTo(Primitive.BYTE);
              assertThat(calculator.calculate()).isEqualTo(Validity.VALID);
              assertThat(calculator.scalar()).isEqualTo(exact);
            });
  }

  private static void check(Primitive precision, double[] a, double[] b) {
    BigDecimal dot = sum(a, b, BigDecimal::multiply);
    BigDecimal magnitude = sum(a, b, (x, y) -> x.multiply(y).abs());
    BigDecimal norm = sum(a, a, BigDecimal::multiply).sqrt(DIGITS);
    BigDecimal norms = norm.multiply(sum(b, b, BigDecimal::multiply).sqrt(DIGITS));
    BigDecimal distance = sum(a, b, (x, y) -> x.subtract(y).pow(2)).sqrt(DIGITS);
    BigDecimal l1 = sum(a, b, (x, y) -> x.subtract(y).abs());
    for (Kernels kernels : Kernels.values()) {
      expect(load(new InnerProduct(false), precision, kernels, a, b), dot, magnitude);
      expect(load(new EuclideanDistance(), precision, kernels, a, b), distance, distance);
      expect(load(new ManhattanDistance(), precision, kernels, a, b), l1, l1);
      expect(load(new Norm(), precision, kernels, a, a), norm, norm);
      if (norms.signum() > 0) {
        expect(
            load(new Cosine(false), precision, kernels, a, b),
            dot.divide(norms, DIGITS),
            magnitude.divide(norms, DIGITS));
        BigDecimal first = new BigDecimal(a[0]).divide(norm, DIGITS);
        expect(load(new Normalize(), precision, kernels, a, a), first, first.abs());
      }
      if (a.length == 3) {
        BigDecimal forward = new BigDecimal(a[1]).multiply(new BigDecimal(b[2]));
        BigDecimal backward = new BigDecimal(a[2]).multiply(new BigDecimal(b[1]));
        expect(
            load(new CrossProduct(), precision, kernels, a, b),
            forward.subtract(backward),
            forward.abs().add(backward.abs()));
      }
    }
  }

  /** Of a vector result, the first element is checked. */
  private static void expect(
      EmbeddingCalculator calculator, BigDecimal exact, BigDecimal magnitude) {
    assertThat(calculator.calculate()).isEqualTo(Validity.VALID);
    boolean narrow = calculator.precision() == Primitive.FLOAT;
    double found =
        calculator.operator().returnsVector()
            ? calculator.vector().doubleAt(0)
            : calculator.scalar();
    found = narrow ? (float) found : found;
    double rounded = narrow ? exact.floatValue() : exact.doubleValue();
    String what =
        "%s of size %d in %s"
            .formatted(calculator.operator(), calculator.slot(0).size(), calculator.precision());
    if (Double.isInfinite(rounded)) {
      assertThat(found).as(what).isEqualTo(rounded);
      return;
    }
    BigDecimal bound =
        magnitude
            .multiply(new BigDecimal(narrow ? "1e-5" : "1e-13"))
            .add(new BigDecimal(narrow ? Float.MIN_VALUE : Double.MIN_VALUE));
    assertThat(found).as(what).isFinite();
    assertThat(new BigDecimal(found).subtract(exact).abs())
        .as("%s: %s for %s", what, found, rounded)
        .isLessThanOrEqualTo(bound);
  }

  private static BigDecimal sum(double[] a, double[] b, BinaryOperator<BigDecimal> term) {
    return IntStream.range(0, a.length)
        .mapToObj(i -> term.apply(new BigDecimal(a[i], DIGITS), new BigDecimal(b[i], DIGITS)))
        .reduce(BigDecimal.ZERO, (x, y) -> x.add(y, DIGITS));
  }

  private static double[] vector(
      Random random, Primitive precision, int size, double scale, double least) {
    return random
        .doubles(size, least, 1)
        .map(x -> precision == Primitive.FLOAT ? (float) (x * scale) : x * scale)
        .toArray();
  }

  /** At odd offsets, between NaNs that would show a read past either end. */
  private static EmbeddingCalculator load(
      EmbeddingOperation operator, Primitive precision, Kernels kernels, double[] a, double[] b) {
    EmbeddingCalculator calculator =
        new EmbeddingCalculator(operator, precision, ANY_SIZE, kernels);
    for (int slot = 0; slot < operator.arity(); slot++) {
      int offset = 1 + 2 * slot;
      double[] doubles = DoubleStream.generate(() -> Double.NaN).limit(a.length + 20L).toArray();
      System.arraycopy(slot == 0 ? a : b, 0, doubles, offset, a.length);
      float[] floats = new float[doubles.length];
      Operand.narrow(doubles, floats, floats.length);
      calculator
          .slot(slot)
          .load(precision, precision == Primitive.FLOAT ? floats : doubles, offset, a.length);
    }
    return calculator;
  }
}
