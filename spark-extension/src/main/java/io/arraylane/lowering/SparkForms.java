package io.arraylane.lowering;

import static io.arraylane.vector.Validity.FAILED;
import static io.arraylane.vector.Validity.NULL;
import static io.arraylane.vector.Validity.VALID;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Verdict;
import io.arraylane.function.higherorder.LambdaForms;
import io.arraylane.function.list.ListExtreme;
import io.arraylane.function.list.ListSize;
import io.arraylane.function.list.ListSlice;
import io.arraylane.function.list.MakeList;
import io.arraylane.function.list.Subscript;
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
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Elementwise.Operator;
import io.arraylane.kernel.Kernels;
import io.arraylane.shim.Roundings;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueType;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Abs;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayAggregate;
import org.apache.spark.sql.catalyst.expressions.ArrayExists;
import org.apache.spark.sql.catalyst.expressions.ArrayFilter;
import org.apache.spark.sql.catalyst.expressions.ArrayForAll;
import org.apache.spark.sql.catalyst.expressions.ArrayMax;
import org.apache.spark.sql.catalyst.expressions.ArrayMin;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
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
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IntegralDivide;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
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
import org.apache.spark.sql.catalyst.expressions.Slice;
import org.apache.spark.sql.catalyst.expressions.Sqrt;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.Tanh;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.UnaryExpression;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.expressions.ZipWith;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DoubleType;

/**
 * The batch form of each of Spark's own expressions. To vectorise another, add a line to the table.
 * Each must give exactly Spark's bits, and fail exactly the rows where Spark throws.
 */
final class SparkForms {
  /** One use of an expression, with the type of its result. */
  private record Site<E extends Expression>(E node, ValueType type, Kernels kernels) {
    Primitive primitive() {
      return type.leaf();
    }

    boolean isScalar() {
      return !type.isList();
    }
  }

  private static final Map<Class<?>, Function<Site<?>, Verdict<BatchForm>>> TABLE = new HashMap<>();

  static {
    on(Add.class, site -> arithmetic(Operator.ADD, site, onOverflow(site.node().evalMode())));
    on(
        Subtract.class,
        site -> arithmetic(Operator.SUBTRACT, site, onOverflow(site.node().evalMode())));
    on(
        Multiply.class,
        site -> arithmetic(Operator.MULTIPLY, site, onOverflow(site.node().evalMode())));
    on(
        UnaryMinus.class,
        site -> arithmetic(Operator.NEGATE, site, site.node().failOnError() ? FAILED : VALID));
    on(
        Abs.class,
        site -> arithmetic(Operator.ABS, site, site.node().failOnError() ? FAILED : VALID));
    on(Sqrt.class, site -> arithmetic(Operator.SQRT, site, VALID));
    on(Divide.class, site -> division(false, site));
    on(IntegralDivide.class, site -> division(false, site));
    on(Remainder.class, site -> division(true, site));
    on(Cast.class, site -> new NumericCast(site.primitive(), onOverflow(site.node().evalMode())));
    on(TryEval.class, site -> new FailureAsNull(site.type()));

    onlyIf(
        Round.class,
        SparkForms::hasModestScale,
        site -> rounding(site, false, site.node().ansiEnabled()));
    onlyIf(
        BRound.class,
        SparkForms::hasModestScale,
        site -> rounding(site, true, site.node().ansiEnabled()));
    on(Ceil.class, site -> wholeNumber(site, true));
    on(Floor.class, site -> wholeNumber(site, false));
    on(Rint.class, site -> DoubleMath.unary(Math::rint));
    on(Signum.class, site -> DoubleMath.unary(Math::signum));
    on(Exp.class, site -> DoubleMath.unary(StrictMath::exp));
    on(Log.class, site -> DoubleMath.partial(StrictMath::log, x -> x <= 0));
    on(Pow.class, site -> DoubleMath.binary(StrictMath::pow));
    on(Sin.class, site -> DoubleMath.unary(Math::sin));
    on(Cos.class, site -> DoubleMath.unary(Math::cos));
    on(Tanh.class, site -> DoubleMath.unary(Math::tanh));

    comparison(LessThan.class, Relation.LESS);
    comparison(LessThanOrEqual.class, Relation.LESS_OR_EQUAL);
    comparison(EqualTo.class, Relation.EQUAL);
    comparison(EqualNullSafe.class, Relation.SAME);
    comparison(GreaterThanOrEqual.class, Relation.GREATER_OR_EQUAL);
    comparison(GreaterThan.class, Relation.GREATER);
    form(And.class, site -> conditional(site, Connective::and));
    form(Or.class, site -> conditional(site, Connective::or));
    on(IsNull.class, site -> new ValuePredicate(ValuePredicate.Kind.IS_NULL));
    on(IsNotNull.class, site -> new ValuePredicate(ValuePredicate.Kind.IS_NOT_NULL));
    on(IsNaN.class, site -> new ValuePredicate(ValuePredicate.Kind.IS_NAN));
    formIf(If.class, Site::isScalar, site -> choice(Choice.Rule.IF, site));
    formIf(Coalesce.class, Site::isScalar, site -> choice(Choice.Rule.COALESCE, site));
    onlyIf(Least.class, Site::isScalar, site -> new Choice(Choice.Rule.LEAST, site.primitive()));
    onlyIf(
        Greatest.class, Site::isScalar, site -> new Choice(Choice.Rule.GREATEST, site.primitive()));

    form(ArrayTransform.class, site -> transform(site.node()));
    form(ZipWith.class, site -> transform(site.node()));
    form(
        ArrayFilter.class,
        site -> LambdaForms.filter(site.node().argument(), site.node().function(), site.type()));
    form(
        ArrayExists.class,
        site ->
            LambdaForms.quantifier(
                site.node().argument(),
                site.node().function(),
                true,
                site.node().followThreeValuedLogic()));
    form(
        ArrayForAll.class,
        site ->
            LambdaForms.quantifier(site.node().argument(), site.node().function(), false, true));
    form(ArrayAggregate.class, SparkForms::aggregate);
    on(Slice.class, site -> new ListSlice(site.type()));
    on(CreateArray.class, site -> new MakeList(site.type().element()));
    on(Size.class, site -> new ListSize());
    onlyIf(ArrayMax.class, Site::isScalar, site -> extreme(true, site));
    onlyIf(ArrayMin.class, Site::isScalar, site -> extreme(false, site));
    on(
        GetArrayItem.class,
        site -> Subscript.fromZero(site.type(), site.node().failOnError() ? FAILED : NULL));
    onlyIf(
        ElementAt.class,
        site -> site.node().defaultValueOutOfBound().isEmpty(),
        site -> Subscript.fromOne(site.type(), FAILED, site.node().failOnError() ? FAILED : NULL));
  }

  private SparkForms() {}

  static Verdict<BatchForm> of(Expression node, ValueType type, Kernels kernels) {
    Expression simpler = Desugaring.of(node);
    if (!simpler.equals(node)) {
      return Verdict.taken(new BatchForm.Value(simpler));
    }
    // The core holds BINARY as a list, which Spark's expressions do not take it for.
    boolean hasBinary =
        node.dataType() instanceof BinaryType
            || (!(node instanceof IsNull || node instanceof IsNotNull)
                && node.children().exists(child -> child.dataType() instanceof BinaryType));
    return TABLE.containsKey(node.getClass()) && !hasBinary
        ? TABLE.get(node.getClass()).apply(new Site<>(node, type, kernels))
        : BatchForm.notVectorised(node);
  }

  /** Spark's generated code is as fast as a batch, but for lambdas, which box each element. */
  static boolean isWorthABatch(Expression node) {
    return node instanceof HigherOrderFunction && TABLE.containsKey(node.getClass());
  }

  /** An expression that is a batch function of its children. */
  private static <E extends Expression> void on(
      Class<E> kind, Function<Site<E>, BatchFunction> function) {
    onlyIf(kind, site -> true, function);
  }

  /** As {@link #on}, for an expression of which only some uses are vectorised. */
  private static <E extends Expression> void onlyIf(
      Class<E> kind, Predicate<Site<E>> isSupported, Function<Site<E>, BatchFunction> function) {
    formIf(
        kind,
        isSupported,
        site -> BatchForm.kernel(() -> function.apply(site), Trees.children(site.node())));
  }

  /** An expression with any other form. */
  private static <E extends Expression> void form(
      Class<E> kind, Function<Site<E>, BatchForm> form) {
    formIf(kind, site -> true, form);
  }

  @SuppressWarnings("unchecked")
  private static <E extends Expression> void formIf(
      Class<E> kind, Predicate<Site<E>> isSupported, Function<Site<E>, BatchForm> form) {
    TABLE.put(
        kind,
        site ->
            isSupported.test((Site<E>) site)
                ? Verdict.taken(form.apply((Site<E>) site))
                : Verdict.declined(
                    "this form of %s is not vectorised".formatted(site.node().prettyName())));
  }

  private static BatchForm conditional(Site<?> site, Supplier<BatchFunction> function) {
    return new BatchForm.Kernel(function, BatchForm.values(Trees.children(site.node())), true);
  }

  private static BatchForm transform(HigherOrderFunction node) {
    return LambdaForms.transform(
        BatchForm.values(Scala.list(node.arguments())), node.functions().head());
  }

  private static BatchForm aggregate(Site<ArrayAggregate> site) {
    ArrayAggregate node = site.node();
    return LambdaForms.fold(
        node.argument(),
        Optional.of(node.zero()),
        (LambdaFunction) node.merge(),
        Optional.of((LambdaFunction) node.finish())
            .filter(finish -> !LambdaForms.isIdentity(finish)),
        site.type());
  }

  private static byte onOverflow(scala.Enumeration.Value mode) {
    return mode.equals(EvalMode.ANSI()) ? FAILED : mode.equals(EvalMode.TRY()) ? NULL : VALID;
  }

  private static BatchFunction arithmetic(Operator operator, Site<?> site, byte onOverflow) {
    return site.primitive().isFloating()
        ? new FloatingArithmetic(operator, site.primitive(), site.kernels())
        : new IntegerArithmetic(operator, site.primitive(), onOverflow);
  }

  private static BatchFunction division(boolean remainder, Site<? extends BinaryArithmetic> site) {
    return new Division(
        remainder,
        site.primitive(),
        site.node().evalMode().equals(EvalMode.ANSI()),
        site.kernels());
  }

  /** Digits cost time in proportion to the scale, even for rows that a condition hides. */
  private static boolean hasModestScale(Site<? extends RoundBase> site) {
    return site.node().right() instanceof Literal literal
        && literal.value() instanceof Integer scale
        && Math.abs((long) scale) < 400;
  }

  private static BatchFunction rounding(
      Site<? extends RoundBase> site, boolean halfEven, boolean ansi) {
    int scale = (Integer) ((Literal) site.node().right()).value();
    return new Rounding(site.primitive(), scale, halfEven, ansi ? FAILED : VALID);
  }

  private static BatchFunction wholeNumber(Site<? extends UnaryExpression> site, boolean up) {
    boolean fails = Roundings.failsOnOverflow(site.node());
    return site.node().child().dataType() instanceof DoubleType
        ? new WholeNumber(up, fails ? FAILED : VALID)
        : new NumericCast(site.primitive(), VALID);
  }

  private static <E extends BinaryComparison> void comparison(Class<E> kind, Relation relation) {
    onlyIf(
        kind,
        site -> !(site.node().left().dataType() instanceof ArrayType),
        site -> new Comparison(relation));
  }

  private static BatchForm choice(Choice.Rule rule, Site<?> site) {
    return conditional(site, () -> new Choice(rule, site.primitive()));
  }

  private static BatchFunction extreme(boolean largest, Site<?> site) {
    return new ListExtreme(largest, site.primitive(), site.kernels());
  }
}
