package io.arraylane.function;

import io.arraylane.config.Settings;
import io.arraylane.function.ArraylaneFunction.Input;
import io.arraylane.interop.Code;
import io.arraylane.interop.Errors;
import io.arraylane.interop.ExpressionNode;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;

/** The Catalyst expression that carries every {@link ArraylaneFunction}. */
public sealed class Call extends ExpressionNode permits LambdaCall {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final ArraylaneFunction function;
  private transient DataType type;

  // Spark may interpret one expression on several threads at once.
  private transient volatile PerThread<RowKernel> interpreters;

  Call(String name, ArraylaneFunction function, List<Expression> arguments) {
    // The name is left out of equality, so that a function and its alias are computed once.
    super(arguments, function);
    this.name = name;
    this.function = function;
  }

  /** A call that plans and errors know as {@code name}. */
  public static Call of(String name, ArraylaneFunction function, List<Expression> arguments) {
    return function instanceof FunctionWithLambda withLambda
        ? new LambdaCall(name, withLambda, arguments)
        : new Call(name, function, arguments);
  }

  /** Whether the node is a call whose function {@link ArraylaneFunction#isWorthABatch}. */
  public static boolean isWorthABatch(Expression node) {
    return node instanceof Call call && call.function.isWorthABatch();
  }

  /** Present if the node is a call of a distance or a similarity. */
  public static Optional<Scoring> scoringOf(Expression node) {
    return node instanceof Call call ? call.function.scoring(call) : Optional.empty();
  }

  public final ArraylaneFunction function() {
    return function;
  }

  /** The same call, for the sizes that its arguments have now. */
  public final Call rebind() {
    ArraylaneFunction rebound = canBind() ? function.rebind(this) : function;
    return rebound.equals(function) ? this : of(name, rebound, childList());
  }

  /** The same call, with the sizes that its function cannot vouch for hidden in its arguments. */
  public final Expression withCertainSizes() {
    // While a lambda is unbound there is no result type to look at, so it might claim any size.
    boolean mayClaimSizes = resolved() ? Sizes.any(dataType()) : canBind();
    return mayClaimSizes ? function.sizeRule().applyTo(this) : this;
  }

  /** Whether the types of the arguments are known. */
  boolean canBind() {
    return childrenResolved();
  }

  /** An error at a row, which names this call. */
  public final RuntimeException failure(String message) {
    return Errors.atRuntime(name + ": " + message);
  }

  /** Public for generated code. */
  public final RowKernel newRowKernel(Kernels kernels) {
    return function.rowKernel(this, kernels);
  }

  @Override
  protected final Expression withChildren(List<Expression> replacements) {
    return of(name, function, replacements);
  }

  @Override
  public final String prettyName() {
    return name;
  }

  @Override
  public final String sql() {
    return ShortText.of(function.sql(this).orElseGet(super::sql));
  }

  @Override
  public final String toString() {
    return of(name, function, childList().stream().map(ShortText::of).toList()).inPlans();
  }

  private String inPlans() {
    return ShortText.of(function.inPlans(this).orElseGet(super::toString));
  }

  @Override
  public final DataType dataType() {
    if (type == null) {
      type = function.resultType(this);
    }
    return type;
  }

  @Override
  public boolean nullable() {
    return function.makesNulls() || evaluated().stream().anyMatch(Expression::nullable);
  }

  @Override
  public boolean nullIntolerant() {
    return function.input() == Input.VALUES;
  }

  @Override
  public final boolean foldable() {
    return function.input() != Input.PROCESS && evaluated().stream().allMatch(Expression::foldable);
  }

  /** Overrides a method of Spark 4.2, which then does not copy the call into a pushed filter. */
  public final boolean expensive() {
    return function.isWorthABatch();
  }

  @Override
  public Object eval(InternalRow row) {
    Object[] arguments = new Object[evaluatedCount()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = child(i).eval(row);
      if (arguments[i] == null) {
        return null;
      }
    }
    return interpreter().compute(arguments);
  }

  final RowKernel interpreter() {
    if (interpreters == null) {
      interpreters = new PerThread<>(() -> newRowKernel(Settings.kernels()));
    }
    return interpreters.get();
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String self = context.addReferenceObj("call", this, Call.class.getName());
    String kernels = Kernels.class.getName() + "." + Settings.kernels().name();
    String kernel =
        context.addMutableState(
            RowKernel.class.getName(),
            "kernel",
            field -> "%s = %s.newRowKernel(%s);".formatted(field, self, kernels),
            false,
            true);
    String computed = context.freshName("computed");
    StringBuilder code = new StringBuilder("Object %s = null;\n".formatted(computed));
    List<String> values = new ArrayList<>();
    for (Expression argument : evaluated()) {
      ExprCode value = argument.genCode(context);
      code.append("%s\nif (!%s) {\n".formatted(value.code(), value.isNull()));
      values.add(value.value().toString());
    }
    code.append(
        "%s = %s.compute(new Object[] {%s});\n"
            .formatted(computed, kernel, String.join(", ", values)));
    code.append("}\n".repeat(values.size()));
    return Code.unboxing(result, code.toString(), computed, dataType());
  }

  private List<Expression> evaluated() {
    return childList().subList(0, evaluatedCount());
  }

  private int evaluatedCount() {
    return function.input() == Input.TYPES ? 0 : children().size();
  }
}
