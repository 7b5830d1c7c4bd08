package io.arraylane.function.array;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.eval.BatchFunction;
import io.arraylane.function.ArraylaneFunction;
import io.arraylane.function.BatchForm;
import io.arraylane.function.Call;
import io.arraylane.function.KernelFunction;
import io.arraylane.function.SizeRule;
import io.arraylane.function.Verdict;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Elementwise.Operator;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.ListArithmetic;
import io.arraylane.lambda.ListArithmetic.Term;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.Divide;
import org.apache.spark.sql.catalyst.expressions.EvalMode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.IntegralType;

/**
 * {@code array(1, 2) * 10} is [10, 20]: arithmetic on each element, with a list or a number.
 *
 * @param precision the type of the result's elements
 * @param isAnsi whether a zero divisor and an integer overflow are errors
 * @param size that every list must have, or {@code ANY_SIZE}
 */
public record ListOperator(Operator operator, Primitive precision, int size, boolean isAnsi)
    implements KernelFunction {
  private static final Map<Class<?>, Operator> OPERATORS =
      Map.of(
          Add.class,
          Operator.ADD,
          Subtract.class,
          Operator.SUBTRACT,
          Multiply.class,
          Operator.MULTIPLY,
          Divide.class,
          Operator.DIVIDE,
          UnaryMinus.class,
          Operator.NEGATE);

  /** Whether the node is one of Spark's operators, given a list, which Spark would refuse. */
  public static boolean replaces(Expression node) {
    return OPERATORS.containsKey(node.getClass())
        && node.childrenResolved()
        && node.children().exists(each -> each.dataType() instanceof ArrayType)
        && node.children().forall(each -> Numbers.areAt(depth(each), each.dataType()));
  }

  /** For a node that this {@link #replaces}. */
  public static Call of(Expression node) {
    Operator operator = OPERATORS.get(node.getClass());
    boolean isExact =
        operator != Operator.DIVIDE
            && node.children()
                .forall(each -> Numbers.leaf(each.dataType()) instanceof IntegralType);
    Primitive precision =
        isExact
            ? Primitive.LONG
            : Numbers.precision(node.children().head(), node.children().last());
    boolean isAnsi =
        node instanceof UnaryMinus minus
            ? minus.failOnError()
            : ((BinaryArithmetic) node).evalMode().equals(EvalMode.ANSI());
    ListOperator function = new ListOperator(operator, precision, ANY_SIZE, isAnsi);
    List<Expression> operands =
        Trees.children(node).stream().map(each -> Numbers.held(each, depth(each))).toList();
    return Call.of("operator " + function.symbol(), function, operands).rebind();
  }

  private static int depth(Expression operand) {
    return operand.dataType() instanceof ArrayType ? 1 : 0;
  }

  private String symbol() {
    return switch (operator) {
      case ADD -> "+";
      case MULTIPLY -> "*";
      case DIVIDE -> "/";
      default -> "-";
    };
  }

  @Override
  public ArraylaneFunction rebind(Call call) {
    return new ListOperator(
        operator, precision, Numbers.commonSize(call.prettyName(), call.childList()), isAnsi);
  }

  @Override
  public DataType resultType(Call call) {
    return Numbers.list(precision, size, true);
  }

  @Override
  public SizeRule sizeRule() {
    return SizeRule.KEEPS_ALL;
  }

  @Override
  public boolean isWorthABatch() {
    return true;
  }

  @Override
  public boolean absorbsArguments(Call call) {
    return call.childList().stream().anyMatch(this::continuesChain);
  }

  /** A constant stays apart, and so is computed only once. */
  private boolean continuesChain(Expression operand) {
    return operand instanceof Call call
        && call.function() instanceof ListOperator inner
        && inner.precision == precision
        && !call.foldable();
  }

  @Override
  public BatchFunction kernel(Call call, Kernels kernels) {
    List<Term> parts =
        IntStream.range(0, call.children().size()).mapToObj(Term::ofArgument).toList();
    return kernel(Term.of(operator, parts, isAnsi), call.childList(), kernels);
  }

  @Override
  public Verdict<BatchForm> batchForm(Call call, ValueType type, Kernels kernels) {
    List<Expression> operands = new ArrayList<>();
    Term chain = chain(call, operands);
    return Verdict.taken(BatchForm.kernel(() -> kernel(chain, operands, kernels), operands));
  }

  /** Adds what the chain starts from to {@code operands}. */
  private Term chain(Call call, List<Expression> operands) {
    List<Term> parts = new ArrayList<>();
    for (Expression operand : call.childList()) {
      if (continuesChain(operand)) {
        parts.add(((ListOperator) ((Call) operand).function()).chain((Call) operand, operands));
      } else {
        parts.add(Term.ofArgument(operands.size()));
        operands.add(operand);
      }
    }
    return Term.of(operator, parts, isAnsi);
  }

  private BatchFunction kernel(Term term, List<Expression> operands, Kernels kernels) {
    List<ValueType> types =
        operands.stream().map(each -> Primitives.valueType(each.dataType()).orElseThrow()).toList();
    return new ListArithmetic(term, types, precision, size, kernels);
  }

  @Override
  public String fault(Object[] arguments) {
    int[] sizes =
        Arrays.stream(arguments)
            .filter(ArrayData.class::isInstance)
            .mapToInt(list -> ((ArrayData) list).numElements())
            .distinct()
            .toArray();
    if (sizes.length > 1) {
      return SizeErrors.differ(sizes[0], sizes[1]);
    }
    if (size != ANY_SIZE && size != sizes[0]) {
      return SizeErrors.isNotAsDeclared(size, sizes[0]);
    }
    return operator == Operator.DIVIDE
        ? "division by zero. Divide by nullif(x, 0), or use try_divide, to get NULL instead"
        : "BIGINT overflow. Cast an operand to DOUBLE, or use try_add, try_subtract or try_multiply to get NULL instead";
  }

  @Override
  public Optional<String> sql(Call call) {
    return Optional.of(spelled(call, Expression::sql));
  }

  @Override
  public Optional<String> inPlans(Call call) {
    return Optional.of(spelled(call, Expression::toString));
  }

  private String spelled(Call call, Function<Expression, String> text) {
    String left = operator == Operator.NEGATE ? "" : text.apply(call.child(0)) + " ";
    return "(%s%s %s)".formatted(left, symbol(), text.apply(call.children().last()));
  }
}
