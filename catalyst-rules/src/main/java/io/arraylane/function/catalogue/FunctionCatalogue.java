package io.arraylane.function.catalogue;

import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.array.ArrayLength;
import io.arraylane.function.array.ListExtract;
import io.arraylane.function.array.ListGradeUp;
import io.arraylane.function.array.ListMinMax;
import io.arraylane.function.array.ListSelect;
import io.arraylane.function.array.ListSliceBetween;
import io.arraylane.function.array.ListSummary;
import io.arraylane.function.cast.ArrayConstructors;
import io.arraylane.function.embedding.ByteCoding;
import io.arraylane.function.embedding.EmbeddingFunction;
import io.arraylane.function.embedding.Matmul;
import io.arraylane.function.higherorder.KeepFloat;
import io.arraylane.function.higherorder.ListFilter;
import io.arraylane.function.higherorder.ListReduce;
import io.arraylane.function.higherorder.ListTransform;
import io.arraylane.function.join.NearestCondition;
import io.arraylane.function.join.Recall;
import io.arraylane.function.metric.BitDistance;
import io.arraylane.function.metric.Cosine;
import io.arraylane.function.metric.CrossProduct;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.InnerProduct;
import io.arraylane.function.metric.ManhattanDistance;
import io.arraylane.function.metric.MaxSim;
import io.arraylane.function.metric.Norm;
import io.arraylane.function.metric.Normalize;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Every SQL function that Arraylane adds. Sessions register this list, DESCRIBE FUNCTION shows it,
 * and tests hold the Java API, the Python API and the manual to it.
 */
public final class FunctionCatalogue {
  private static final List<FunctionDefinition> DEFINITIONS =
      List.of(
          ArrayConstructors.ARRAY_VALUE,
          ArrayConstructors.LIST_VALUE,
          ArrayConstructors.TO_FIXED_ARRAY,
          ArrayLength.DEFINITION,
          ListExtract.DEFINITION,
          ListSelect.DEFINITION,
          ListSliceBetween.DEFINITION,
          ListGradeUp.DEFINITION,
          ListMinMax.MIN.definition(),
          ListMinMax.MAX.definition(),
          ListTransform.DEFINITION,
          ListFilter.DEFINITION,
          KeepFloat.DEFINITION,
          ListReduce.DEFINITION,
          ListSummary.SUM.definition(),
          ListSummary.AVG.definition(),
          ListSummary.ARGMIN.definition(),
          ListSummary.ARGMAX.definition(),
          Matmul.DEFINITION,
          ByteCoding.TO_BITS,
          ByteCoding.TO_BYTES,
          ByteCoding.FROM_BYTES,
          NearestCondition.DEFINITION,
          Recall.APPROX_WITHIN,
          Diagnosis.DEFINITION,
          EmbeddingFunction.define(
              "array_inner_product",
              new InnerProduct(false),
              "the sum of the products of the elements",
              "array(1, 2), array(3, 4)",
              "11.0"),
          EmbeddingFunction.define(
              "array_negative_inner_product",
              new InnerProduct(true),
              "the inner product, negated so that the nearest vector sorts first",
              "array(1, 2), array(3, 4)",
              "-11.0"),
          EmbeddingFunction.define(
              "array_distance",
              new EuclideanDistance(),
              "the Euclidean distance between two vectors",
              "array(0, 0), array(3, 4)",
              "5.0"),
          EmbeddingFunction.define(
              "array_l1_distance",
              new ManhattanDistance(),
              "the sum of the absolute differences of the elements",
              "array(0, 0), array(3, -4)",
              "7.0"),
          EmbeddingFunction.define(
              "array_cosine_similarity",
              new Cosine(false),
              "the cosine of the angle between two vectors, or NULL if either is zero",
              "array(1, 0), array(3, 4)",
              "0.6"),
          EmbeddingFunction.define(
              "array_cosine_distance",
              new Cosine(true),
              "1 minus the cosine similarity, or NULL if either vector is zero",
              "array(1, 0), array(3, 4)",
              "0.4"),
          EmbeddingFunction.defineOnBits(
              "array_hamming_distance",
              BitDistance.HAMMING,
              "how many bits differ between two BINARY values or lists of bytes",
              "X'F0', X'3C'",
              "4.0"),
          EmbeddingFunction.defineOnBits(
              "array_jaccard_distance",
              BitDistance.JACCARD,
              "the share that differ, of the bits set in either of two BINARY values or lists of bytes",
              "X'F0', X'70'",
              "0.25"),
          EmbeddingFunction.defineOnMatrices(
              "array_maxsim",
              new MaxSim(),
              "the sum, over the vectors of a, of the greatest inner product with a vector of b",
              "array(array(1, 0), array(0, 1)), array(array(2, 3), array(4, 1))",
              "7.0"),
          EmbeddingFunction.define(
              "array_cross_product",
              new CrossProduct(),
              "the cross product of two vectors of size 3",
              "array(1, 0, 0), array(0, 1, 0)",
              "[0.0,0.0,1.0]"),
          EmbeddingFunction.define(
              "array_norm", new Norm(), "the Euclidean length of a vector", "array(3, 4)", "5.0"),
          EmbeddingFunction.define(
              "array_normalize",
              new Normalize(),
              "the vector scaled to length 1, or NULL if it is zero",
              "array(3, 4)",
              "[0.6,0.8]"));

  /** Each other name, and the function that it stands for. */
  private static final Map<String, String> ALIASES =
      Map.ofEntries(
          Map.entry("array_dot_product", "array_inner_product"),
          Map.entry("array_negative_dot_product", "array_negative_inner_product"),
          Map.entry("list_distance", "array_distance"),
          Map.entry("list_inner_product", "array_inner_product"),
          Map.entry("list_dot_product", "array_inner_product"),
          Map.entry("list_negative_inner_product", "array_negative_inner_product"),
          Map.entry("list_negative_dot_product", "array_negative_inner_product"),
          Map.entry("list_cosine_similarity", "array_cosine_similarity"),
          Map.entry("list_cosine_distance", "array_cosine_distance"));

  private FunctionCatalogue() {}

  /** A definition for each name, aliases included. */
  public static List<FunctionDefinition> all() {
    return Stream.concat(
            DEFINITIONS.stream(),
            ALIASES.keySet().stream().map(alias -> named(ALIASES.get(alias)).as(alias)))
        .toList();
  }

  public static boolean has(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return ALIASES.containsKey(lower)
        || DEFINITIONS.stream().anyMatch(each -> each.name().equals(lower));
  }

  /** The definition of a function, by its own name and not an alias. */
  public static FunctionDefinition named(String name) {
    return DEFINITIONS.stream().filter(each -> each.name().equals(name)).findFirst().orElseThrow();
  }
}
