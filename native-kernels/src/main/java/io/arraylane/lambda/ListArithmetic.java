package io.arraylane.lambda;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.RowStates;
import io.arraylane.eval.Workspace;
import io.arraylane.function.scalar.Division;
import io.arraylane.function.scalar.FloatingArithmetic;
import io.arraylane.function.scalar.IntegerArithmetic;
import io.arraylane.function.scalar.NumericCast;
import io.arraylane.kernel.Elementwise.Operator;
import io.arraylane.kernel.FloatGeometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Gather;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A chain of operators over lists and numbers, such as {@code 0.7 * a + 0.3 * b}, as one lambda
 * over all its lists. A row fails unless they are of one size.
 */
public final class ListArithmetic extends BatchFunction {
  private static final long serialVersionUID = 1L;

  /** The argument of that position if there is no operator; otherwise the operator of its parts. */
  public record Term(Operator operator, List<Term> parts, int argument, boolean isAnsi)
      implements Serializable {
    public static Term ofArgument(int position) {
      return new Term(null, List.of(), position, false);
    }

    /** With {@code isAnsi} a zero divisor or an integer overflow fails; else NULL, or it wraps. */
    public static Term of(Operator operator, List<Term> parts, boolean isAnsi) {
      return new Term(operator, parts, -1, isAnsi);
    }
  }

  private final List<ValueType> types;
  // The arguments' positions as the lambda takes them: the lists, then the numbers.
  private final int[] order;
  private final int listCount;
  private final int requiredSize;
  private final ListLambda lambda;
  // For FLOAT with a constant beyond its range.
  private final ListLambda inDouble;

  /** {@code requiredSize} may be {@code ANY_SIZE}. */
  public ListArithmetic(
      Term term, List<ValueType> types, Primitive precision, int requiredSize, Kernels kernels) {
    super(new ValueType(precision, 1));
    this.types = List.copyOf(types);
    this.requiredSize = requiredSize;
    order =
        IntStream.range(0, types.size())
            .boxed()
            .sorted(Comparator.comparing(at -> !types.get(at).isList()))
            .mapToInt(at -> at)
            .toArray();
    listCount = (int) types.stream().filter(ValueType::isList).count();
    lambda = over(body(term, precision, kernels));
    inDouble = over(cast(body(term, Primitive.DOUBLE, kernels), precision));
  }

  private ListLambda over(LambdaBody body) {
    return ListLambda.transform(listCount, order.length - listCount, body);
  }

  private LambdaBody body(Term term, Primitive precision, Kernels kernels) {
    if (term.operator() == null) {
      int place = Arrays.stream(order).boxed().toList().indexOf(term.argument());
      Primitive given = types.get(term.argument()).leaf();
      ValueType type = ValueType.of(given == Primitive.DOUBLE ? precision : given);
      return cast(
          place < listCount
              ? new LambdaBody.Parameter(place, type)
              : new LambdaBody.Capture(place - listCount, type),
          precision);
    }
    return new LambdaBody.Call(
        arithmetic(term, precision, kernels),
        term.parts().stream().map(part -> body(part, precision, kernels)).toList());
  }

  private static BatchFunction arithmetic(Term term, Primitive precision, Kernels kernels) {
    if (term.operator() == Operator.DIVIDE) {
      return new Division(false, precision, term.isAnsi(), kernels);
    }
    return precision.isFloating()
        ? new FloatingArithmetic(term.operator(), precision, kernels)
        : new IntegerArithmetic(
            term.operator(), precision, term.isAnsi() ? Validity.FAILED : Validity.VALID);
  }

  private static LambdaBody cast(LambdaBody value, Primitive type) {
    return value.type().leaf() == type
        ? value
        : new LambdaBody.Call(new NumericCast(type, Validity.VALID), value);
  }

  @Override
  protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
    Scratch scratch = workspace.scratch();
    RowStates states = RowStates.of(rows, scratch, arguments);
    ValueVector[] given = new ValueVector[order.length];
    ValueVector[] narrowed = new ValueVector[order.length];
    boolean fits = true;
    for (int i = 0; i < order.length; i++) {
      given[i] = arguments[order[i]];
      boolean isWide =
          type().leaf() == Primitive.FLOAT && types.get(order[i]).leaf() == Primitive.DOUBLE;
      narrowed[i] = isWide ? asFloats(given[i], scratch) : given[i];
      fits &= narrowed[i] != null;
    }
    ValueVector[] operands = fits ? narrowed : given;
    SequenceVector first = (SequenceVector) Gather.expand(operands[0], scratch);
    for (int row = 0; row < rows && requiredSize != ANY_SIZE; row++) {
      states.mark(row, first.size(row) == requiredSize ? Validity.VALID : Validity.FAILED);
    }
    for (int list = 1; list < listCount; list++) {
      SequenceVector other = (SequenceVector) Gather.expand(operands[list], scratch);
      operands[list] = other;
      for (int row = 0; row < rows; row++) {
        if (states.isValid(row) && first.size(row) != other.size(row)) {
          states.mark(row, Validity.FAILED);
        }
      }
    }
    operands[0] = first.withValidity(states.validity());
    return (fits ? lambda : inDouble).apply(rows, operands, workspace);
  }

  /** Null unless it is a constant within the range of FLOAT. */
  private static ValueVector asFloats(ValueVector constant, Scratch scratch) {
    if (!(constant instanceof ConstantVector || constant.rows() == 1)
        || constant.state(0) != Validity.VALID) {
      return null;
    }
    ValueVector value = ConstantVector.repeat(constant, 0, 1).value();
    FlatVector wide =
        (FlatVector)
            (value instanceof SequenceVector list
                ? list.elements().slice(list.start(0), list.size(0))
                : value);
    float[] narrow = scratch.floats(wide.rows());
    for (int i = 0; i < wide.rows(); i++) {
      narrow[i] = (float) wide.doubleAt(i);
      if (wide.validity().isValid(i) && !FloatGeometry.isInRange(wide.doubleAt(i))) {
        return null;
      }
    }
    ValueVector floats = new FlatVector(Primitive.FLOAT, narrow, 0, wide.rows(), wide.validity());
    return new ConstantVector(
        value instanceof SequenceVector
            ? new FixedSizeListVector(floats, wide.rows(), 1, Validity.ALL_VALID)
            : floats,
        constant.rows());
  }
}
