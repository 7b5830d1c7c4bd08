package io.arraylane.benchmark;

import io.arraylane.function.metric.Cosine;
import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.EmbeddingOperation;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.InnerProduct;
import io.arraylane.function.metric.Norm;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.Primitive;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * One FLOAT[768] row against a constant query: our calculator, and the loop that anyone would
 * write.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-modules=jdk.incubator.vector")
public class KernelBenchmark {
  private static final int SIZE = 768;

  private static final Map<String, EmbeddingOperation> OPERATIONS =
      Map.of(
          "product",
          new InnerProduct(false),
          "distance",
          new EuclideanDistance(),
          "cosine",
          new Cosine(false),
          "norm",
          new Norm());

  @Param({"product", "distance", "cosine", "norm"})
  public String operator;

  private final float[] row = new float[SIZE];
  private final float[] query = new float[SIZE];
  private EmbeddingCalculator calculator;

  @Setup
  public void fill() {
    Random random = new Random(1);
    for (int i = 0; i < SIZE; i++) {
      row[i] = (float) random.nextGaussian();
      query[i] = (float) random.nextGaussian();
    }
    calculator =
        new EmbeddingCalculator(OPERATIONS.get(operator), Primitive.FLOAT, SIZE, Kernels.FASTEST);
    calculator.slot(1).load(Primitive.FLOAT, query, 0, SIZE);
  }

  @Benchmark
  public double arraylane() {
    calculator.slot(0).load(Primitive.FLOAT, row, 0, SIZE);
    calculator.calculate();
    return calculator.scalar();
  }

  @Benchmark
  public double plainLoop() {
    float sum = 0;
    float square = 0;
    if (operator.equals("distance")) {
      for (int i = 0; i < SIZE; i++) {
        sum += (row[i] - query[i]) * (row[i] - query[i]);
      }
      return Math.sqrt(sum);
    } else if (operator.equals("cosine")) {
      for (int i = 0; i < SIZE; i++) {
        sum += row[i] * query[i];
        square += row[i] * row[i];
      }
      return sum / Math.sqrt(square);
    }
    float[] other = operator.equals("norm") ? row : query;
    for (int i = 0; i < SIZE; i++) {
      sum += row[i] * other[i];
    }
    return sum;
  }
}
