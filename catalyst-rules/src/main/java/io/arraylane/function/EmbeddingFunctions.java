package io.arraylane.function;

import static io.arraylane.function.metric.EmbeddingCalculator.ANY_SIZE;

import io.arraylane.function.metric.Cosine;
import io.arraylane.function.metric.CrossProduct;
import io.arraylane.function.metric.EmbeddingOperation;
import io.arraylane.function.metric.EuclideanDistance;
import io.arraylane.function.metric.InnerProduct;
import io.arraylane.function.metric.Norm;
import io.arraylane.function.metric.Normalize;
import io.arraylane.interop.Errors;
import io.arraylane.type.FixedArrayType;
import io.arraylane.vector.Primitive;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;

/** The vector functions, and how their arguments decide their type and size. */
final class EmbeddingFunctions {
  private static final String PAIR = "array(1, 2), array(3, 4)";

  private EmbeddingFunctions() {}

  static List<FunctionDefinition> definitions() {
    String product = "the sum of the products of the elements";
    String negated = "the inner product, negated so that the nearest vector sorts first";
    return List.of(
        define("array_inner_product", new InnerProduct(false), product, PAIR, "11.0"),
        define("array_dot_product", new InnerProduct(false), product, PAIR, "11.0"),
        define("array_negative_inner_product", new InnerProduct(true), negated, PAIR, "-11.0"),
        define("array_negative_dot_product", new InnerProduct(true), negated, PAIR, "-11.0"),
        define(
            "array_distance",
            new EuclideanDistance(),
            "the Euclidean distance between two vectors",
            "array(0, 0), array(3, 4)",
            "5.0"),
        define(
            "array_cosine_similarity",
            new Cosine(false),
            "the cosine of the angle between two vectors, or NULL if either is zero",
            "array(1, 0), array(3, 4)",
            "0.6"),
        define(
            "array_cosine_distance",
            new Cosine(true),
            "1 minus the cosine similarity, or NULL if either vector is zero",
            "array(1, 0), array(3, 4)",
            "0.4"),
        define(
            "array_cross_product",
            new CrossProduct(),
            "the cross product of two vectors of size 3",
            "array(1, 0, 0), array(0, 1, 0)",
            "[0.0,0.0,1.0]"),
        define("array_norm", new Norm(), "the Euclidean length of a vector", "array(3, 4)", "5.0"),
        define(
            "array_normalize",
            new Normalize(),
            "the vector scaled to length 1, or NULL if it is zero",
            "array(3, 4)",
            "[0.6,0.8]"));
  }

  private static FunctionDefinition define(
      String name, EmbeddingOperation operator, String returns, String arguments, String result) {
    return new FunctionDefinition(
        name,
        operator.arity(),
        operator.arity(),
        "_FUNC_(%s) - Returns %s.".formatted(operator.arity() == 1 ? "x" : "a, b", returns),
        "SELECT _FUNC_(%s)".formatted(arguments),
        result,
        vectors -> bind(name, operator, vectors));
  }

  private static Expression bind(
      String name, EmbeddingOperation operator, List<Expression> vectors) {
    for (int i = 0; i < vectors.size(); i++) {
      DataType type = vectors.get(i).dataType();
      DataType element = elementType(vectors.get(i));
      boolean isVector =
          type instanceof ArrayType
              && (element instanceof NumericType || element instanceof NullType);
      if (!isVector && !(type instanceof NullType)) {
        throw Errors.atAnalysis(
            name,
            "argument %d must be an array of numbers, but is %s"
                .formatted(i + 1, type.simpleString()));
      }
    }
    Expression left = vectors.get(0);
    Expression right = vectors.get(vectors.size() - 1);
    boolean inFloat = staysFloat(left, right) || staysFloat(right, left);
    return new EmbeddingFunction(
        name,
        operator,
        inFloat ? Primitive.FLOAT : Primitive.DOUBLE,
        requiredSize(name, operator, left, right),
        vectors);
  }

  private static boolean staysFloat(Expression vector, Expression other) {
    DataType theirs = elementType(other);
    return elementType(vector).equals(DataTypes.FloatType)
        && (theirs.equals(DataTypes.FloatType)
            || theirs instanceof IntegralType
            || theirs instanceof NullType
            || (other.foldable() && !vector.foldable()));
  }

  static int requiredSize(
      String name, EmbeddingOperation operator, Expression left, Expression right) {
    int leftSize = FixedArrayType.sizeOf(left.dataType()).orElse(ANY_SIZE);
    int rightSize = FixedArrayType.sizeOf(right.dataType()).orElse(ANY_SIZE);
    if (leftSize != ANY_SIZE && rightSize != ANY_SIZE && leftSize != rightSize) {
      throw Errors.atAnalysis(name, EmbeddingFunction.sizesDiffer(leftSize, rightSize));
    }
    int size = Math.max(leftSize, rightSize);
    int only = operator.requiredSize();
    if (only == ANY_SIZE) {
      return size;
    }
    if (size != ANY_SIZE && size != only) {
      throw Errors.atAnalysis(name, EmbeddingFunction.sizeIsNot(only, size));
    }
    return only;
  }

  private static DataType elementType(Expression vector) {
    return vector.dataType() instanceof ArrayType list ? list.elementType() : vector.dataType();
  }
}
