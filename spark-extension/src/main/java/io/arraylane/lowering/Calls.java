package io.arraylane.lowering;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.EmbeddingFunction;
import io.arraylane.function.list.ListExtreme;
import io.arraylane.function.list.ListSize;
import io.arraylane.function.list.MakeList;
import io.arraylane.function.list.Subscript;
import io.arraylane.function.metric.EmbeddingBatchFunction;
import io.arraylane.function.scalar.Choice;
import io.arraylane.function.scalar.Comparison;
import io.arraylane.function.scalar.Comparison.Relation;
import io.arraylane.function.scalar.Connective;
import io.arraylane.function.scalar.Division;
import io.arraylane.function.scalar.DoubleMath;
import io.arraylane.function.scalar.FailureAsNull;
import io.arraylane.function.scalar.FloatingArithmetic;
import io.arraylane.function.scalar.IntegerArithmetic;
import io.arraylane.function.scalar.NumericCast;
import io.arraylane.function.scalar.Rounding;
import io.arraylane.function.scalar.ValuePredicate;
import io.arraylane.function.scalar.WholeNumber;
import io.arraylane.kernel.Elementwise.Operator;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueType;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayMax;
import org.apache.spark.sql.catalyst.expressions.ArrayMin;
import org.apache.spark.sql.catalyst.expressions.BRound;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Ceil;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Cos;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Exp;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Floor;
import org.apache.spark.sql.catalyst.expressions.GetArrayItem;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Log;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Pow;
import org.apache.spark.sql.catalyst.expressions.Remainder;
import org.apache.spark.sql.catalyst.expressions.Rint;
import org.apache.spark.sql.catalyst.expressions.Round;
import org.apache.spark.sql.catalyst.expressions.RoundBase;
import org.apache.spark.sql.catalyst.expressions.Signum;
import org.apache.spark.sql.catalyst.expressions.Sin;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.Sqrt;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.Tanh;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DoubleType;

/**
 * The batch function that stands for each of Spark's expressions. To vectorise another, add a line
 * to the table. Each must give Spark's very bits, and fail exactly the rows where Spark throws.
 */
final class Calls {
  /** A node whose arguments and result all have types of the core. */
  private record Call<E extends Expression>(E node, ValueType type, Kernels kernels) {
    Primitive primitive() {
      return type.leaf();
    }
  }

  private static final Map<Class<?>, Function<Call<?>, BatchFunction>> TABLE = new HashMap<>();

  static {
    on(Add.class, call -> arithmetic(Operator.ADD, call, onOverflow(call.node().evalMode())));
    on(
        Subtract.class,
        call -> arithmetic(Operator.SUBTRACT, call, onOverflow(call.node().evalMode())));
    on(
        Multiply.class,
        call -> arithmetic(Operator.MULTIPLY, call, onOverflow(call.node().evalMode())));
    on(
        UnaryMinus.class,
        call -> arithmetic(Operator.NEGATE, call, call.node().failOnError() ? FAILED : VALID));
    on(
        Abs.class,
        call -> arithmetic(Operator.ABS, call, call.node().failOnError() ? FAILED : VALID));
    on(Sqrt.class, call -> arithmetic(Operator.SQRT, call, VALID));
    on(Divide.class, call -> division(false, call));
    on(IntegralDivide.class, call -> division(false, call));
    on(Remainder.class, call -> division(true, call));
    on(Cast.class, call -> new NumericCast(call.primitive(), onOverflow(call.node().evalMode())));
    on(TryEval.class, call -> new FailureAsNull(call.type()));

    on(Round.class, call -> rounding(call, false, call.node().ansiEnabled()));
    on(BRound.class, call -> rounding(call, true, call.node().ansiEnabled()));
    on(Ceil.class, call -> wholeNumber(call, true));
    on(Floor.class, call -> wholeNumber(call, false));
    on(Rint.class, call -> DoubleMath.unary(Math::rint));
    on(Signum.class, call -> DoubleMath.unary(Math::signum));
    on(Exp.class, call -> DoubleMath.unary(StrictMath::exp));
    on(Log.class, call -> DoubleMath.partial(StrictMath::log, x -> x <= 0));
    on(Pow.class, call -> DoubleMath.binary(StrictMath::pow));
    on(Sin.class, call -> DoubleMath.unary(Math::sin));
    on(Cos.class, call -> DoubleMath.unary(Math::cos));
    on(Tanh.class, call -> DoubleMath.unary(Math::tanh));

    on(LessThan.class, call -> comparison(Relation.LESS, call));
    on(LessThanOrEqual.class, call -> comparison(Relation.LESS_OR_EQUAL, call));
    on(EqualTo.class, call -> comparison(Relation.EQUAL, call));
    on(EqualNullSafe.class, call -> comparison(Relation.SAME, call));
    on(GreaterThanOrEqual.class, call -> comparison(Relation.GREATER_OR_EQUAL, call));
    on(GreaterThan.class, call -> comparison(Relation.GREATER, call));
    on(And.class, call -> Connective.and());
    on(Or.class, call -> Connective.or());
    on(IsNull.class, call -> new ValuePredicate(ValuePredicate.Kind.IS_NULL));
    on(IsNotNull.class, call -> new ValuePredicate(ValuePredicate.Kind.IS_NOT_NULL));
    on(IsNaN.class, call -> new ValuePredicate(ValuePredicate.Kind.IS_NAN));
    on(If.class, call -> choice(Choice.Rule.IF, call));
    on(Coalesce.class, call -> choice(Choice.Rule.COALESCE, call));
    on(Least.class, call -> choice(Choice.Rule.LEAST, call));
    on(Greatest.class, call -> choice(Choice.Rule.GREATEST, call));

    on(
        EmbeddingFunction.class,
        call -> new EmbeddingBatchFunction(call.node().newCalculator(call.kernels())));
    on(CreateArray.class, call -> new MakeList(call.type().element()));
    on(Size.class, call -> new ListSize());
    on(ArrayMax.class, call -> extreme(true, call));
    on(ArrayMin.class, call -> extreme(false, call));
    on(
        GetArrayItem.class,
        call -> Subscript.fromZero(call.type(), call.node().failOnError() ? FAILED : NULL));
    on(
        ElementAt.class,
        call ->
            call.node().defaultValueOutOfBound().isDefined()
                ? null
                : Subscript.fromOne(
                    call.type(), FAILED, call.node().failOnError() ? FAILED : NULL));
  }

  private Calls() {}

  static boolean knows(Expression node) {
    return TABLE.containsKey(node.getClass());
  }

  /** Nothing for a form of the node that the core lacks, such as a comparison of lists. */
  static Optional<BatchFunction> of(Expression node, ValueType type, Kernels kernels) {
    return Optional.ofNullable(TABLE.get(node.getClass()).apply(new Call<>(node, type, kernels)));
  }

  @SuppressWarnings("unchecked")
  private static <E extends Expression> void on(
      Class<E> kind, Function<Call<E>, BatchFunction> build) {
    TABLE.put(kind, call -> build.apply((Call<E>) call));
  }

  private static byte onOverflow(scala.Enumeration.Value mode) {
    return mode.equals(EvalMode.ANSI()) ? FAILED : mode.equals(EvalMode.TRY()) ? NULL : VALID;
  }

  private static BatchFunction arithmetic(Operator operator, Call<?> call, byte onOverflow) {
    return call.primitive().isFloating()
        ? new FloatingArithmetic(operator, call.primitive(), call.kernels())
        : new IntegerArithmetic(operator, call.primitive(), onOverflow);
  }

  private static BatchFunction division(boolean remainder, Call<? extends BinaryArithmetic> call) {
    return new Division(
        remainder,
        call.primitive(),
        call.node().evalMode().equals(EvalMode.ANSI()),
        call.kernels());
  }

  private static BatchFunction rounding(
      Call<? extends RoundBase> call, boolean halfEven, boolean ansi) {
    // Digits cost time in proportion to the scale, even for rows that a condition hides.
    return call.node().right() instanceof Literal literal
            && literal.value() instanceof Integer scale
            && Math.abs((long) scale) < 400
        ? new Rounding(call.primitive(), scale, halfEven, ansi ? FAILED : VALID)
        : null;
  }

  private static BatchFunction wholeNumber(Call<? extends UnaryExpression> call, boolean up) {
    // Spark 4.3 adds failOnError as a second field.
    boolean fails = call.node().productArity() > 1 && call.node().productElement(1).equals(true);
    return call.node().child().dataType() instanceof DoubleType
        ? new WholeNumber(up, fails ? FAILED : VALID)
        : new NumericCast(call.primitive(), VALID);
  }

  private static BatchFunction comparison(
      Relation relation, Call<? extends BinaryComparison> call) {
    return call.node().left().dataType() instanceof ArrayType ? null : new Comparison(relation);
  }

  private static BatchFunction choice(Choice.Rule rule, Call<?> call) {
    return call.type().isList() ? null : new Choice(rule, call.primitive());
  }

  private static BatchFunction extreme(boolean largest, Call<?> call) {
    return call.type().isList() ? null : new ListExtreme(largest, call.primitive(), call.kernels());
  }
}
