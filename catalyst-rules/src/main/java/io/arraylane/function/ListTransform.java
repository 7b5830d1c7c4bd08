package io.arraylane.function;

import io.arraylane.interop.Errors;
import io.arraylane.interop.LambdaNode;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Sizes;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * {@code list_transform(array(1, 2), x -> x * 10)} is [10, 20]. The planner hands it to the vector
 * core; the loop here serves the bodies that the core declines, and raises the errors of all.
 */
public final class ListTransform extends LambdaNode implements SizeBound {
  private static final long serialVersionUID = 1L;

  static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          "list_transform",
          2,
          2,
          "_FUNC_(x, e -> body) - Applies a lambda to each element of a list or an array. A second"
              + " parameter, as in (e, i) -> body, is the index from 0.",
          "SELECT _FUNC_(array(1, 2), (e, i) -> e * 10 + i)",
          "[10,21]",
          arguments -> of(arguments.get(0), arguments.get(1)));

  // 0 for a plain list.
  private final int size;
  private transient Expression boundBody;

  private ListTransform(Expression list, Expression function, int size) {
    super(list, function, size);
    this.size = size;
  }

  private static ListTransform of(Expression list, Expression function) {
    return new ListTransform(list, function, FixedArrayType.sizeOf(list.dataType()).orElse(0));
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new ListTransform(replacements.get(0), replacements.get(1), size);
  }

  @Override
  public Expression rebind() {
    return of(child(0), child(1));
  }

  @Override
  public String prettyName() {
    return DEFINITION.name();
  }

  @Override
  protected List<ParameterType> parameterTypes() {
    ArrayType list = (ArrayType) child(0).dataType();
    ParameterType element = new ParameterType(list.elementType(), list.containsNull());
    return child(1) instanceof LambdaFunction lambda && lambda.arguments().size() == 2
        ? List.of(element, new ParameterType(DataTypes.IntegerType, false))
        : List.of(element);
  }

  @Override
  public DataType dataType() {
    return size > 0
        ? new FixedArrayType(child(1).dataType(), size)
        : new ArrayType(child(1).dataType(), child(1).nullable());
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    return Sizes.exceededLimit(dataType())
        .<TypeCheckResult>map(TypeCheckResult.TypeCheckFailure::new)
        .orElseGet(super::checkInputDataTypes);
  }

  @Override
  public Expression canonicalized() {
    return Lambdas.canonical(this);
  }

  @Override
  public Object eval(InternalRow row) {
    ArrayData list = (ArrayData) child(0).eval(row);
    if (list == null) {
      return null;
    }
    if (size > 0 && size != list.numElements()) {
      throw Errors.atRuntime(
          prettyName() + ": " + EmbeddingFunction.sizeIsNot(size, list.numElements()));
    }
    if (boundBody == null) {
      boundBody = functionsForEval().head();
    }
    List<NamedLambdaVariable> variables = Lambdas.variables((LambdaFunction) child(1));
    NamedLambdaVariable element = variables.get(0);
    Object[] results = new Object[list.numElements()];
    for (int i = 0; i < results.length; i++) {
      element.value().set(list.isNullAt(i) ? null : list.get(i, element.dataType()));
      if (variables.size() == 2) {
        variables.get(1).value().set(i);
      }
      results[i] = InternalRow.copyValue(boundBody.eval(row));
    }
    return new GenericArrayData(results);
  }
}
