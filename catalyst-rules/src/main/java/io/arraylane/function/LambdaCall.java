package io.arraylane.function;

import io.arraylane.interop.Casts;
import io.arraylane.interop.HigherOrderNode;
import io.arraylane.type.Sizes;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/** A call with a lambda. Spark binds a lambda only under its {@code HigherOrderFunction} trait. */
public final class LambdaCall extends Call implements HigherOrderNode {
  private static final long serialVersionUID = 1L;

  private final FunctionWithLambda withLambda;
  private transient Boolean resolved;
  private transient volatile Expression body;

  LambdaCall(String name, FunctionWithLambda function, List<Expression> arguments) {
    super(name, function, arguments);
    withLambda = function;
  }

  /** For a resolved call. */
  public LambdaFunction lambda() {
    return (LambdaFunction) child(lambdaPosition());
  }

  @Override
  public int lists() {
    return withLambda.lists();
  }

  @Override
  public List<Parameter> parameters(int written) {
    return withLambda.parameters(this, written);
  }

  @Override
  boolean canBind() {
    return argumentsResolved();
  }

  @Override
  public Seq<scala.Enumeration.Value> nodePatterns() {
    return PATTERNS;
  }

  @Override
  public boolean resolved() {
    if (resolved == null) {
      resolved = HigherOrderNode.super.resolved() && withLambda.coerced(this).isEmpty();
    }
    return resolved;
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    return Sizes.exceededLimit(dataType())
        .<TypeCheckResult>map(TypeCheckResult.TypeCheckFailure::new)
        .orElseGet(HigherOrderNode.super::checkInputDataTypes);
  }

  @Override
  public boolean nullable() {
    return withLambda.makesNulls() || arguments().exists(Expression::nullable);
  }

  @Override
  public boolean nullIntolerant() {
    return false;
  }

  @Override
  public Expression canonicalized() {
    return Lambdas.canonical(this);
  }

  @Override
  public Object eval(InternalRow row) {
    Object[] arguments = new Object[children().size()];
    for (int i = 0; i < arguments.length; i++) {
      arguments[i] = i == lambdaPosition() ? lambdaFor(row) : child(i).eval(row);
      if (arguments[0] == null) {
        return null;
      }
    }
    return interpreter().compute(arguments);
  }

  private RowLambda lambdaFor(InternalRow row) {
    if (body == null) {
      body = functionsForEval().head();
    }
    return new RowLambda(Lambdas.variables(lambda()), body, row);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return HigherOrderNode.super.doGenCode(context, result);
  }

  /** One step nearer to the types that the function needs. */
  public Call coerced() {
    return HigherOrderNode.super.resolved() ? withLambda.coerced(this).orElse(this) : this;
  }

  /** The same call, with the lambda's body cast. */
  public Call withBodyAs(DataType type) {
    List<Expression> arguments = new ArrayList<>(childList());
    arguments.set(
        lambdaPosition(),
        new LambdaFunction(
            Casts.of(lambda().function(), type), lambda().arguments(), lambda().hidden()));
    return Call.of(prettyName(), withLambda, arguments);
  }
}
