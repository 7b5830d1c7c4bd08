package io.arraylane.function.join;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.function.Call;
import io.arraylane.function.Scoring;
import io.arraylane.function.metric.Cosine;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.InnerProduct;
import io.arraylane.function.metric.Metric;
import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.CalculatorScorer;
import io.arraylane.search.EmbeddingBlock;
import io.arraylane.search.Measure;
import io.arraylane.search.PairScorer;
import io.arraylane.shim.VectorFunctions;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;

/**
 * A distance or similarity of two vectors, ours or one of Spark's {@code vector_*}.
 *
 * @param call the function over columns 0 and 1
 * @param swapped whether the function's first argument is the join's right vector
 */
public record PairScore(Expression call, Metric metric, boolean swapped) implements Serializable {
  private static final Map<VectorFunctions.Score, Metric> SPARKS =
      Map.of(
          VectorFunctions.Score.INNER_PRODUCT,
          new InnerProduct(false),
          VectorFunctions.Score.L2_DISTANCE,
          new EuclideanDistance(),
          VectorFunctions.Score.COSINE_SIMILARITY,
          new Cosine(false));

  /** A score, and the vectors that it takes from each side of a join. */
  public record Across(PairScore score, Expression left, Expression right) {
    public Expression call() {
      return score.over(left, right);
    }

    private Across swapped() {
      return new Across(new PairScore(score.call, score.metric, !score.swapped), right, left);
    }
  }

  /** Nothing unless the node is such a function. */
  public static Optional<Metric> metricOf(Expression node) {
    if (node instanceof Call) {
      return Call.scoringOf(node).map(Scoring::metric);
    }
    return VectorFunctions.scoreOf(node).map(SPARKS::get);
  }

  public static boolean isScore(Expression node) {
    return metricOf(node).isPresent();
  }

  /** Whether a score is one of Spark's own functions. */
  public static boolean isSparks(Expression score) {
    return score instanceof StaticInvoke;
  }

  /** Nothing unless the node scores a vector of one side against a vector of the other. */
  public static Optional<Across> across(Expression call, LogicalPlan left, LogicalPlan right) {
    return of(call)
        .filter(vectors -> call.deterministic())
        .map(vectors -> isOf(vectors.left, right) ? vectors.swapped() : vectors)
        .filter(vectors -> isOf(vectors.left, left) && isOf(vectors.right, right));
  }

  /** Nothing unless the node is a score. Its first vector counts as the left one. */
  static Optional<Across> of(Expression call) {
    return metricOf(call)
        .map(
            metric -> {
              Expression first = call.children().apply(0);
              Expression second = call.children().apply(1);
              Expression template =
                  withVectors(
                      call,
                      new BoundReference(0, first.dataType(), true),
                      new BoundReference(1, second.dataType(), true));
              return new Across(new PairScore(template, metric, false), first, second);
            });
  }

  public Expression over(Expression left, Expression right) {
    return swapped ? withVectors(call, right, left) : withVectors(call, left, right);
  }

  public Primitive precision() {
    return Primitives.of(call.dataType()).orElseThrow();
  }

  /** For one thread. */
  public Measure measure(Kernels kernels) {
    Optional<Scoring> ours = Call.scoringOf(call);
    PairScorer inOrder =
        ours.<PairScorer>map(
                each ->
                    new CalculatorScorer(
                        each.calculators().apply(kernels), each.wrongSize()::apply))
            .orElseGet(() -> new SparkScorer(call));
    int size = ours.map(Scoring::requiredSize).orElse(ANY_SIZE);
    return new Measure(metric, size, swapped ? inOrder.swapped() : inOrder, kernels);
  }

  @Override
  public String toString() {
    return nameOf(call);
  }

  public static String nameOf(Expression function) {
    return function instanceof StaticInvoke invoke ? invoke.functionName() : function.prettyName();
  }

  private static boolean isOf(Expression vector, LogicalPlan side) {
    return vector.dataType() instanceof ArrayType
        && vector.references().nonEmpty()
        && vector.references().subsetOf(side.outputSet());
  }

  private static Expression withVectors(Expression call, Expression first, Expression second) {
    List<Expression> arguments = Trees.children(call);
    arguments.set(0, first);
    arguments.set(1, second);
    return call.withNewChildren(Scala.seq(arguments));
  }

  /** Spark's own function, so that scores keep its bits. */
  private record SparkScorer(Expression call) implements PairScorer {
    @Override
    public Double score(EmbeddingBlock lefts, int left, EmbeddingBlock rights, int right) {
      Object score =
          call.eval(
              new GenericInternalRow(new Object[] {array(lefts, left), array(rights, right)}));
      return score == null ? null : (Double) ((Float) score).doubleValue();
    }

    /** It adds groups of eight terms to one float. */
    @Override
    public double relativeError(int size) {
      return 1.01 * (size / 8 + 20) * 0x1p-24;
    }

    private static ArrayData array(EmbeddingBlock block, int row) {
      UnsafeArrayData array = ElementReader.toUnsafeArray(block.elements(row));
      if (!block.isComplete(row)) {
        array.setNullAt(0);
      }
      return array;
    }
  }
}
