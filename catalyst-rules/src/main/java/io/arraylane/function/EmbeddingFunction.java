package io.arraylane.function;

import io.arraylane.config.Settings;
import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.EmbeddingOperation;
import io.arraylane.interop.Code;
import io.arraylane.interop.Errors;
import io.arraylane.interop.ExpressionNode;
import io.arraylane.kernel.Kernels;
import io.arraylane.type.FixedArrayType;
import io.arraylane.vector.Primitive;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * {@code array_distance(array(0, 0), array(3, 4))} is 5.0: any of the vector functions. Its
 * precision and size are fixed when it is built, so that no later folding changes its type.
 */
public final class EmbeddingFunction extends ExpressionNode implements SizeBound {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final EmbeddingOperation operator;
  private final Primitive precision;
  private final int requiredSize;

  // Spark may evaluate one expression from several threads, and each needs its own scratch.
  private transient volatile ThreadLocal<RowCalculator> interpreters;

  EmbeddingFunction(
      String name,
      EmbeddingOperation operator,
      Primitive precision,
      int requiredSize,
      List<Expression> arguments) {
    // The name is no option: an alias is the same function.
    super(arguments, operator, precision, requiredSize);
    this.name = name;
    this.operator = operator;
    this.precision = precision;
    this.requiredSize = requiredSize;
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new EmbeddingFunction(name, operator, precision, requiredSize, replacements);
  }

  @Override
  public Expression rebind() {
    int size =
        EmbeddingFunctions.requiredSize(name, operator, child(0), child(children().size() - 1));
    return new EmbeddingFunction(name, operator, precision, size, childList());
  }

  public EmbeddingOperation operator() {
    return operator;
  }

  public Primitive precision() {
    return precision;
  }

  /** The size that the arguments' types claim, or {@link EmbeddingCalculator#ANY_SIZE}. */
  public int requiredSize() {
    return requiredSize;
  }

  public EmbeddingCalculator newCalculator(Kernels kernels) {
    return new EmbeddingCalculator(operator, precision, requiredSize, kernels);
  }

  public RowCalculator newRowCalculator(Kernels kernels) {
    return new RowCalculator(this, newCalculator(kernels));
  }

  /** The error for arguments of these sizes. A function of one argument has its size twice. */
  public RuntimeException wrongSize(int left, int right) {
    if (left != right) {
      return Errors.atRuntime(name + ": " + sizesDiffer(left, right));
    }
    return Errors.atRuntime(name + ": " + sizeIsNot(requiredSize, left));
  }

  static String sizesDiffer(int left, int right) {
    return "sizes differ (left is %d, right is %d)".formatted(left, right);
  }

  static String sizeIsNot(int required, int actual) {
    return "expected size %d, but found size %d".formatted(required, actual);
  }

  @Override
  public String prettyName() {
    return name;
  }

  @Override
  public DataType dataType() {
    DataType number = precision == Primitive.FLOAT ? DataTypes.FloatType : DataTypes.DoubleType;
    if (!operator.returnsVector()) {
      return number;
    }
    return requiredSize == EmbeddingCalculator.ANY_SIZE
        ? new ArrayType(number, false)
        : new FixedArrayType(number, requiredSize);
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public boolean nullIntolerant() {
    return true;
  }

  @Override
  public boolean foldable() {
    return childList().stream().allMatch(Expression::foldable);
  }

  /** Overrides a method of Spark 4.2, which then does not copy the call into a pushed filter. */
  public boolean expensive() {
    return true;
  }

  @Override
  public Object eval(InternalRow row) {
    if (interpreters == null) {
      interpreters = ThreadLocal.withInitial(() -> newRowCalculator(Settings.kernels()));
    }
    return interpreters.get().evaluate(row);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String self =
        context.addReferenceObj("vectorFunction", this, EmbeddingFunction.class.getName());
    String calculator =
        context.addMutableState(
            RowCalculator.class.getName(),
            "calculator",
            field ->
                "%s = %s.newRowCalculator(%s.%s);"
                    .formatted(field, self, Kernels.class.getName(), Settings.kernels()),
            false,
            true);
    String type = CodeGenerator.javaType(dataType());
    String value =
        operator.returnsVector()
            ? calculator + ".vector()"
            : "(%s) %s.scalar()".formatted(type, calculator);
    ExprCode left = child(0).genCode(context);
    ExprCode right = operator.arity() == 2 ? child(1).genCode(context) : null;
    // An untyped NULL argument is an Object in generated code, hence the casts.
    return Code.of(
        result,
        """
        boolean %1$s = true;
        %2$s %3$s = %4$s;
        %5$s
        if (!%6$s) {
          %7$s
          if (!%8$s && %9$s.calculate((ArrayData) %10$s, (ArrayData) %11$s)) {
            %1$s = false;
            %3$s = %12$s;
          }
        }
        """
            .formatted(
                result.isNull(),
                type,
                result.value(),
                CodeGenerator.defaultValue(dataType(), false),
                left.code(),
                left.isNull(),
                right == null ? "" : right.code(),
                right == null ? "false" : right.isNull(),
                calculator,
                left.value(),
                right == null ? "null" : right.value(),
                value));
  }
}
