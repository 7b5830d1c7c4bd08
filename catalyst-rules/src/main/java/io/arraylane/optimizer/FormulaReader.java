package io.arraylane.optimizer;

import io.arraylane.function.join.PairScore;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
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
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;

/** Reads one expression as the steps that lead from one score to its value. */
final class FormulaReader {
  /** Rising functions that the search cannot undo. */
  private static final Set<Class<?>> RISING =
      Set.of(Asin.class, Atan.class, Tanh.class, Sinh.class, Cbrt.class);

  /** A DOUBLE tells apart any two decimals of this many digits. */
  private static final int EXACT_DIGITS = 15;

  private final PairScore.Across vectors;
  private final Expression score;
  private final LogicalPlan left;
  private final LogicalPlan right;
  private final List<Step> steps = new ArrayList<>();
  private final List<Expression> leftTerms = new ArrayList<>();
  private final List<Expression> rightTerms = new ArrayList<>();
  private final List<Expression> assumedWeights = new ArrayList<>();
  private boolean hidesNull;

  FormulaReader(PairScore.Across vectors, LogicalPlan left, LogicalPlan right) {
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
            Expressions.isFloating(value) ? value : Expressions.asDouble(value),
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

  /** Adds the steps up to the node, or else gives the first call that is no step. */
  private Optional<Expression> follow(Expression node) {
    if (NearestJoin.isSameCall(node, score)) {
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
                (isSquare ? Expressions.isFloating(node) && power(input, 2) : step(node, input))
                    ? Optional.empty()
                    : Optional.of(node));
  }

  private boolean usesScore(Expression node) {
    return Trees.any(node, each -> NearestJoin.isSameCall(each, score));
  }

  private boolean step(Expression node, Expression input) {
    if (node instanceof Cast) {
      return cast(node.dataType(), input);
    } else if (node instanceof Floor || node instanceof Ceil) {
      return Expressions.isFloating(input) && rounding(input, 1, Long.MAX_VALUE);
    } else if (!Expressions.isFloating(node)) {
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
    } else if (node instanceof Exp) {
      return add(Kind.EXP, 0);
    } else if (node instanceof Log) {
      return add(Kind.LOG, 0);
    } else if (node instanceof Log2 || node instanceof Log10) {
      return add(Kind.LOG, 0) && add(Kind.MULTIPLY, 1 / Math.log(node instanceof Log2 ? 2 : 10));
    } else if (node instanceof Log1p) {
      return add(Kind.ADD, 1) && add(Kind.LOG, 0);
    } else if (node instanceof Sqrt) {
      return power(input, 0.5) || add(Kind.OPAQUE, 1);
    } else if (node instanceof ToDegrees) {
      return add(Kind.MULTIPLY, Math.toDegrees(1));
    } else if (node instanceof Acos) {
      return add(Kind.OPAQUE, -1);
    } else if (RISING.contains(node.getClass())) {
      return add(Kind.OPAQUE, 1);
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
    double constant = Expressions.constant(operand).orElse(Double.NaN);
    if (!Double.isFinite(constant)) {
      return false;
    } else if (node instanceof Pow && inputIsFirst) {
      // A negative power of -0.0 may be the least of all values.
      return (constant < 0 && ValueRange.of(input).low() == 0)
          ? add(Kind.OPAQUE, -1)
          : power(input, constant);
    } else if (node instanceof Pow) {
      return constant > 0
          && constant != 1
          && add(Kind.MULTIPLY, Math.log(constant))
          && add(Kind.EXP, 0);
    }
    return (node instanceof Round || node instanceof BRound)
        && add(Kind.ROUND, Math.pow(10, -constant) / 2);
  }

  private boolean cast(DataType type, Expression input) {
    if (type instanceof DoubleType || type instanceof FloatType) {
      return (type instanceof DoubleType && Expressions.isFloating(input)) || add(Kind.ROUND, 0);
    } else if (type instanceof DecimalType decimal && decimal.precision() <= EXACT_DIGITS) {
      return rounding(
          input,
          Math.pow(10, -decimal.scale()),
          Math.pow(10, decimal.precision() - decimal.scale()));
    }
    return (type instanceof IntegerType || type instanceof LongType)
        && Expressions.isFloating(input)
        && rounding(input, 1, Integer.MAX_VALUE);
  }

  /** Beyond its type's range, a rounding strays from its input, or is NULL. */
  private boolean rounding(Expression input, double error, double range) {
    return ValueRange.of(input).isWithin(range - error)
        ? add(Kind.ROUND, error)
        : add(Kind.OPAQUE, 1);
  }

  private boolean clamp(Expression node, Expression input) {
    hidesNull = true;
    ValueRange range = ValueRange.of(input);
    boolean changesNothing =
        Trees.children(node).stream()
            .filter(each -> !usesScore(each))
            .mapToDouble(each -> Expressions.constant(each).orElse(Double.NaN))
            .allMatch(
                limit -> node instanceof Least ? limit >= range.high() : limit <= range.low());
    boolean hasTerms = steps.stream().anyMatch(step -> step.source() != Source.CONSTANT);
    return (changesNothing && !hasTerms) || add(Kind.OPAQUE, 1);
  }

  private boolean power(Expression input, double exponent) {
    return exponent != 0 && ValueRange.of(input).low() >= 0 && add(Kind.POWER, exponent);
  }

  private boolean plus(Expression operand) {
    OptionalDouble constant = Expressions.constant(operand);
    return constant.isPresent()
        ? add(Kind.ADD, constant.getAsDouble())
        : addTerm(Kind.ADD, Expressions.asDouble(operand)) || add(Kind.OPAQUE, 1);
  }

  private boolean times(Expression operand, boolean divides) {
    OptionalDouble constant = Expressions.constant(operand);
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
    Expression weight = Expressions.asDouble(isNegative ? new UnaryMinus(operand) : operand);
    Expression zero = Expressions.literal(0);
    Expression term =
        new If(
            divides ? new GreaterThan(weight, zero) : new GreaterThanOrEqual(weight, zero),
            divides ? new Divide(Expressions.literal(1), weight) : weight,
            Expressions.literal(Double.NaN));
    return addTerm(Kind.MULTIPLY, term) || (!isAssumed && add(Kind.OPAQUE, 1));
  }

  /** False if the term is of both sides. */
  private boolean addTerm(Kind kind, Expression term) {
    boolean isLeft = term.references().subsetOf(left.outputSet());
    if (!isLeft && !Expressions.isOf(term, right)) {
      return false;
    }
    List<Expression> terms = isLeft ? leftTerms : rightTerms;
    steps.add(Step.withTerm(kind, isLeft ? Source.LEFT : Source.RIGHT, terms.size()));
    return terms.add(term);
  }

  private boolean add(Kind kind, double constant) {
    return steps.add(Step.of(kind, constant));
  }
}
