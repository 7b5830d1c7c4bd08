package io.arraylane.lowering;

import io.arraylane.function.Lambdas;
import io.arraylane.function.PerThread;
import io.arraylane.interop.Code;
import io.arraylane.interop.ExpressionNode;
import io.arraylane.interop.Trees;
import io.arraylane.kernel.Kernels;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;

/**
 * An expression with a lambda, in an operator that takes rows: each row runs as a batch of one, so
 * the lambda still takes the whole list at once. The children are only the values that it reads. If
 * the lambda were among them, Spark would generate no code for the whole operator.
 */
public final class Vectorized extends ExpressionNode {
  private static final long serialVersionUID = 1L;

  // Column i of the template is child i.
  private final Expression template;
  private final Lowering lowered;
  private final Kernels kernels;
  private transient volatile PerThread<RowProgram> interpreters;

  private Vectorized(
      List<Expression> values, Expression template, Lowering lowered, Kernels kernels) {
    // In a list, since Spark takes any field that is an expression for a child.
    super(values, List.of(template), kernels);
    this.template = template;
    this.lowered = lowered;
    this.kernels = kernels;
  }

  /** {@code lowered} is what {@link Lowering#forRows} made of the expression. */
  static Vectorized of(Expression expression, Lowering lowered, Kernels kernels) {
    List<Expression> values = new ArrayList<>();
    Expression template = template(expression, Set.of(), values);
    List<Expression> inputs =
        lowered.inputs().stream().map(input -> template(input, Set.of(), values)).toList();
    return new Vectorized(values, template, new Lowering(lowered.body(), inputs), kernels);
  }

  private static Expression template(Expression node, Set<ExprId> bound, List<Expression> values) {
    boolean comesFromOutside =
        node instanceof NamedLambdaVariable variable
            ? !bound.contains(variable.exprId())
            : RowInput.isColumn(node) || node instanceof PlanExpression;
    if (comesFromOutside) {
      if (!values.contains(node)) {
        values.add(node);
      }
      return new BoundReference(values.indexOf(node), node.dataType(), node.nullable());
    }
    Set<ExprId> inScope = new HashSet<>(bound);
    if (node instanceof LambdaFunction lambda) {
      Lambdas.variables(lambda).forEach(variable -> inScope.add(variable.exprId()));
    }
    return Trees.mapChildren(node, child -> template(child, inScope, values));
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new Vectorized(replacements, template, lowered, kernels);
  }

  private Expression original() {
    return Trees.up(
        template, node -> node instanceof BoundReference column ? child(column.ordinal()) : node);
  }

  public RowProgram newProgram() {
    return new RowProgram(template, lowered, children().size(), kernels);
  }

  @Override
  public DataType dataType() {
    return template.dataType();
  }

  @Override
  public boolean nullable() {
    return template.nullable();
  }

  @Override
  public Expression canonicalized() {
    return Lambdas.canonical(original());
  }

  @Override
  public String toString() {
    return "vectorized(" + original() + ")";
  }

  @Override
  public String sql() {
    return original().sql();
  }

  @Override
  public Object eval(InternalRow row) {
    if (interpreters == null) {
      interpreters = new PerThread<>(this::newProgram);
    }
    RowProgram program = interpreters.get();
    for (int i = 0; i < children().size(); i++) {
      program.set(i, child(i).eval(row));
    }
    return program.evaluate();
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String self = context.addReferenceObj("vectorized", this, Vectorized.class.getName());
    String program =
        context.addMutableState(
            RowProgram.class.getName(),
            "program",
            field -> "%s = %s.newProgram();".formatted(field, self),
            false,
            true);
    StringBuilder code = new StringBuilder();
    for (int i = 0; i < children().size(); i++) {
      ExprCode value = child(i).genCode(context);
      code.append(
          """
          %1$s
          if (%2$s) {
            %3$s.set(%4$s, null);
          } else {
            %3$s.set(%4$s, %5$s);
          }
          """
              .formatted(value.code(), value.isNull(), program, i, value.value()));
    }
    String computed = context.freshName("computed");
    code.append("Object %s = %s.evaluate();\n".formatted(computed, program));
    return Code.unboxing(result, code.toString(), computed, dataType());
  }
}
