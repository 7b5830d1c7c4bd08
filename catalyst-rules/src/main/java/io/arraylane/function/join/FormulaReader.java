package io.arraylane.function.join;

import io.arraylane.function.Verdict;
import io.arraylane.interop.Trees;
import io.arraylane.search.Formula;
import io.arraylane.search.Formula.Kind;
import io.arraylane.search.Formula.Source;
import io.arraylane.search.Formula.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Acos;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Asin;
import org.apache.spark.sql.catalyst.expressions.Atan;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.BRound;
import org.apache.spark.sql.catalyst.expressions.BinaryOperator;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Cbrt;
import org.apache.spark.sql.catalyst.expressions.Ceil;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.Exp;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Floor;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.Log;
import org.apache.spark.sql.catalyst.expressions.Log10;
import org.apache.spark.sql.catalyst.expressions.Log1p;
import org.apache.spark.sql.catalyst.expressions.Log2;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Pow;
import org.apache.spark.sql.catalyst.expressions.Round;
import org.apache.spark.sql.catalyst.expressions.Sinh;
import org.apache.spark.sql.catalyst.expressions.Sqrt;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.Tanh;
import org.apache.spark.sql.catalyst.expressions.ToDegrees;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.UnaryPositive;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;

/**
 * Reads an expression as the steps that lead from one score to its value. Of a step that is no sum
 * or product, it notes only whether it rises or falls.
 */
final class FormulaReader {

  private static final Set<Class<?>> RISING =
      Set.of(
          Exp.class,
          Log.class,
          Log2.class,
          Log10.class,
          Log1p.class,
          Sqrt.class,
          Asin.class,
          Atan.class,
          Tanh.class,
          Sinh.class,
          Cbrt.class);

  /** A DOUBLE tells apart any two decimals of this many digits. */
  private static final int EXACT_DIGITS = 15;

  private final PairScore.Across vectors;
  private final Expression score;
  private final AttributeSet left;
  private final AttributeSet right;
  private final List<Step> steps = new ArrayList<>();
  private final List<Expression> leftTerms = new ArrayList<>();
  private final List<Expression> rightTerms = new ArrayList<>();
  private final List<Expression> assumedWeights = new ArrayList<>();
  private boolean hidesNull;

  FormulaReader(PairScore.Across vectors, AttributeSet left, AttributeSet right) {
    this.vectors = vectors;
    this.score = vectors.call();
    this.left = left;
    this.right = right;
  }

  Verdict<ScoredValue> read(Expression value) {
    Optional<Expression> unclear = follow(value);
    if (unclear.isPresent()) {
      return Verdict.declined(
          "it is unclear whether %s rises or falls with %s; use the score once, in sums, products, powers, logarithms and roundings"
              .formatted(name(unclear.get()), name(score)));
    }
    return Verdict.taken(
        new ScoredValue(
            ScoreExpressions.isFloating(value) ? value : ScoreExpressions.asDouble(value),
            vectors,
            new Formula(steps),
            leftTerms,
            rightTerms,
            assumedWeights,
            hidesNull));
  }

  private static String name(Expression node) {
    if (node instanceof BinaryOperator operator) {
      return "'" + operator.symbol() + "'";
    }
    return PairScore.nameOf(node);
  }

  /**
   * Adds the steps from the score to the node, or else gives the call whose direction is unclear.
   */
  private Optional<Expression> follow(Expression node) {
    if (ScoreExpressions.isSame(node, score)) {
      return Optional.empty();
    }
    List<Expression> inputs = Trees.children(node).stream().filter(this::usesScore).toList();
    boolean isSquare = node instanceof Multiply product && product.left().equals(product.right());
    if (inputs.size() != 1 && !isSquare) {
      return Optional.of(node);
    }
    Expression input = inputs.get(0);
    return follow(input)
        .or(
            () ->
                (isSquare
                        ? ScoreExpressions.isFloating(node) && power(input, 2)
                        : step(node, input))
                    ? Optional.empty()
                    : Optional.of(node));
  }

  private boolean usesScore(Expression node) {
    return Trees.any(node, each -> ScoreExpressions.isSame(each, score));
  }

  /** This and the methods below add the steps of one call, or return false if they cannot. */
  private boolean step(Expression node, Expression input) {
    if (node instanceof Cast) {
      return cast(node.dataType(), input);
    } else if (node instanceof Floor || node instanceof Ceil) {
      return ScoreExpressions.isFloating(input) && opaque(1);
    } else if (!ScoreExpressions.isFloating(node)) {
      return false;
    }
    List<Expression> arguments = Trees.children(node);
    boolean isFirst = usesScore(arguments.get(0));
    if (node instanceof Greatest || node instanceof Least) {
      return clamp(node, input);
    }
    return switch (arguments.size()) {
      case 1 -> unary(node, input);
      case 2 -> binary(node, input, arguments.get(isFirst ? 1 : 0), isFirst);
      default -> false;
    };
  }

  private boolean unary(Expression node, Expression input) {
    if (node instanceof UnaryMinus) {
      return add(Kind.MULTIPLY, -1);
    } else if (node instanceof ToDegrees) {
      return add(Kind.MULTIPLY, Math.toDegrees(1));
    } else if (node instanceof Acos) {
      return opaque(-1);
    } else if (RISING.contains(node.getClass())) {
      return opaque(1);
    }
    return node instanceof UnaryPositive
        || (node instanceof Abs && ValueRange.of(input).low() >= 0);
  }

  private boolean binary(
      Expression node, Expression input, Expression operand, boolean inputIsFirst) {
    if (node instanceof Add) {
      return plus(operand);
    } else if (node instanceof Subtract) {
      return inputIsFirst ? plus(new UnaryMinus(operand)) : add(Kind.MULTIPLY, -1) && plus(operand);
    } else if (node instanceof Multiply) {
      return times(operand, false);
    } else if (node instanceof Divide) {
      return inputIsFirst ? times(operand, true) : power(input, -1) && times(operand, false);
    }
    double constant = ScoreExpressions.constant(operand).orElse(Double.NaN);
    if (!Double.isFinite(constant)) {
      return false;
    } else if (node instanceof Pow && inputIsFirst) {
      return power(input, constant);
    } else if (node instanceof Pow) {
      return constant > 0 && constant != 1 && opaque(constant - 1);
    }
    return (node instanceof Round || node instanceof BRound) && opaque(1);
  }

  private boolean cast(DataType type, Expression input) {
    if (type instanceof DoubleType || type instanceof FloatType) {
      // A product allows for a rounding to FLOAT.
      return (type instanceof DoubleType && ScoreExpressions.isFloating(input))
          || add(Kind.MULTIPLY, 1);
    }
    boolean isWhole = type instanceof IntegerType || type instanceof LongType;
    return ((type instanceof DecimalType decimal && decimal.precision() <= EXACT_DIGITS)
            || (isWhole && ScoreExpressions.isFloating(input)))
        && opaque(1);
  }

  /**
   * Under greatest or least. Limits that the input never passes, as in least(cosine, 1), add no
   * step.
   */
  private boolean clamp(Expression node, Expression input) {
    hidesNull = true;
    ValueRange range = ValueRange.of(input);
    boolean changesNothing =
        Trees.children(node).stream()
            .filter(each -> !usesScore(each))
            .mapToDouble(each -> ScoreExpressions.constant(each).orElse(Double.NaN))
            .allMatch(
                limit -> node instanceof Least ? limit >= range.high() : limit <= range.low());
    boolean hasTerms = steps.stream().anyMatch(step -> step.source() != Source.CONSTANT);
    return (changesNothing && !hasTerms) || opaque(1);
  }

  private boolean power(Expression input, double exponent) {
    return exponent != 0 && ValueRange.of(input).low() >= 0 && opaque(exponent);
  }

  private boolean plus(Expression operand) {
    OptionalDouble constant = ScoreExpressions.constant(operand);
    return constant.isPresent()
        ? add(Kind.ADD, constant.getAsDouble())
        : addTerm(Kind.ADD, ScoreExpressions.asDouble(operand)) || opaque(1);
  }

  private boolean times(Expression operand, boolean divides) {
    OptionalDouble constant = ScoreExpressions.constant(operand);
    if (constant.isPresent()) {
      double factor = divides ? 1 / constant.getAsDouble() : constant.getAsDouble();
      return add(factor != 0 && Double.isFinite(factor) ? Kind.MULTIPLY : Kind.OPAQUE, factor);
    }
    ValueRange range = ValueRange.of(operand);
    boolean isNegative = range.low() < 0 && range.high() <= 0;
    boolean isAssumed = range.low() < 0 && !isNegative;
    if (isNegative) {
      add(Kind.MULTIPLY, -1);
    } else if (isAssumed) {
      assumedWeights.add(operand);
    }
    Expression weight = ScoreExpressions.asDouble(isNegative ? new UnaryMinus(operand) : operand);
    Expression zero = ScoreExpressions.literal(0);
    Expression term =
        new If(
            divides ? new GreaterThan(weight, zero) : new GreaterThanOrEqual(weight, zero),
            divides ? new Divide(ScoreExpressions.literal(1), weight) : weight,
            ScoreExpressions.literal(Double.NaN));
    return addTerm(Kind.MULTIPLY, term) || (!isAssumed && opaque(1));
  }

  /** False if the term has columns of both sides. */
  private boolean addTerm(Kind kind, Expression term) {
    boolean isLeft = term.references().subsetOf(left);
    if (!isLeft && !term.references().subsetOf(right)) {
      return false;
    }
    List<Expression> terms = isLeft ? leftTerms : rightTerms;
    steps.add(Step.withTerm(kind, isLeft ? Source.LEFT : Source.RIGHT, terms.size()));
    return terms.add(term);
  }

  private boolean opaque(double direction) {
    return add(Kind.OPAQUE, direction);
  }

  private boolean add(Kind kind, double constant) {
    return steps.add(Step.of(kind, constant));
  }
}
