package io.arraylane.expression;

import java.util.List;
import java.util.stream.Stream;

/** Every SQL function that Arraylane adds. */
public final class FunctionCatalogue {
  private FunctionCatalogue() {}

  public static List<FunctionDefinition> all() {
    return Stream.of(ArrayFunctions.definitions(), VectorFunctions.definitions())
        .flatMap(List::stream)
        .toList();
  }
}
