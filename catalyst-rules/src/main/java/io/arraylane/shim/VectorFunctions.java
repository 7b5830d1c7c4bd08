package io.arraylane.shim;

import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;

/** Spark's own {@code vector_*} scores, since 4.2. Optimized plans hold them as static calls. */
public final class VectorFunctions {
  private VectorFunctions() {}

  public enum Score {
    INNER_PRODUCT,
    L2_DISTANCE,
    COSINE_SIMILARITY
  }

  public static Optional<Score> scoreOf(Expression node) {
    if (!(node instanceof StaticInvoke invoke)
        || !invoke.staticObject().getSimpleName().equals("VectorFunctionImplUtils")) {
      return Optional.empty();
    }
    return switch (invoke.functionName()) {
      case "vectorInnerProduct" -> Optional.of(Score.INNER_PRODUCT);
      case "vectorL2Distance" -> Optional.of(Score.L2_DISTANCE);
      case "vectorCosineSimilarity" -> Optional.of(Score.COSINE_SIMILARITY);
      default -> Optional.empty();
    };
  }
}
