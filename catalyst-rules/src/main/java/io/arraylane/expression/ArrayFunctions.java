package io.arraylane.expression;

import java.util.List;

/** The functions that build, measure and index arrays of any element type. */
final class ArrayFunctions {
  private ArrayFunctions() {}

  static List<FunctionDefinition> definitions() {
    return List.of();
  }
}
