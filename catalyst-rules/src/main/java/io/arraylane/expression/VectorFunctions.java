package io.arraylane.expression;

import java.util.List;

final class VectorFunctions {
  private VectorFunctions() {}

  static List<FunctionDefinition> definitions() {
    return List.of();
  }
}
