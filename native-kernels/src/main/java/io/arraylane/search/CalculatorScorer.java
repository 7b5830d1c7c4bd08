package io.arraylane.search;

import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;

/** Scores a pair as the vector functions do. */
public final class CalculatorScorer implements PairScorer {
  /** The accuracy that the vector functions promise for FLOAT. */
  static final double RELATIVE_ERROR = 1e-5;

  /** Makes the error for vectors of the wrong sizes. */
  public interface SizeError {
    RuntimeException of(int leftSize, int rightSize);
  }

  private final EmbeddingCalculator calculator;
  private final SizeError sizeError;

  public CalculatorScorer(EmbeddingCalculator calculator, SizeError sizeError) {
    this.calculator = calculator;
    this.sizeError = sizeError;
  }

  @Override
  public Double score(EmbeddingBlock lefts, int left, EmbeddingBlock rights, int right) {
    lefts.load(left, calculator.slot(0));
    rights.load(right, calculator.slot(1));
    byte state = calculator.calculate();
    if (state == Validity.FAILED) {
      throw sizeError.of(calculator.size(0), calculator.size(1));
    }
    if (state == Validity.NULL) {
      return null;
    }
    double score = calculator.scalar();
    return calculator.precision() == Primitive.FLOAT ? (double) (float) score : score;
  }

  @Override
  public boolean isScoreless(EmbeddingBlock block, int row) {
    return score(block, row, block, row) == null;
  }

  @Override
  public double relativeError(int size) {
    return RELATIVE_ERROR;
  }
}
