package io.arraylane.function;

import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Every SQL function that Arraylane adds. */
public final class FunctionCatalogue {
  private FunctionCatalogue() {}

  public static List<FunctionDefinition> all() {
    return Stream.of(
            ArrayFunctions.definitions(),
            EmbeddingFunctions.definitions(),
            List.of(ListTransform.DEFINITION, NearestCondition.DEFINITION, Diagnosis.DEFINITION))
        .flatMap(List::stream)
        .toList();
  }

  /** Whether the node is a call of ours that is worth a batch. */
  public static boolean isKernelCall(Expression node) {
    return node instanceof EmbeddingFunction || node instanceof ListTransform;
  }
}
