package io.arraylane.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.analysis.TypeCheckResult;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.AbstractDataType;
import org.apache.spark.sql.types.DataType;
import scala.Function2;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/** Scala's {@code HigherOrderFunction} trait, for a function of one list and one lambda. */
public abstract class LambdaNode extends ExpressionNode
    implements HigherOrderFunction, CodegenFallback {
  private static final long serialVersionUID = 1L;

  /** What the analyzer needs to know of a lambda's parameter. */
  public record ParameterType(DataType type, boolean nullable) {}

  private transient Boolean resolved;

  protected LambdaNode(Expression list, Expression function, Object... options) {
    super(List.of(list, function), options);
  }

  /** Asked once the list is resolved. */
  protected abstract List<ParameterType> parameterTypes();

  @Override
  public final Seq<scala.Enumeration.Value> nodePatterns() {
    return Scala.seqOf(TreePattern.HIGH_ORDER_FUNCTION());
  }

  /** Scala's setter of the trait's field, which {@link #nodePatterns} makes needless. */
  @Override
  public final void
      org$apache$spark$sql$catalyst$expressions$HigherOrderFunction$_setter_$nodePatterns_$eq(
          Seq<scala.Enumeration.Value> patterns) {}

  @Override
  public final Seq<Expression> arguments() {
    return Scala.seqOf(child(0));
  }

  @Override
  public final Seq<AbstractDataType> argumentTypes() {
    return Scala.seqOf(org.apache.spark.sql.types.ArrayType$.MODULE$);
  }

  @Override
  public final Seq<Expression> functions() {
    return Scala.seqOf(child(1));
  }

  @Override
  public final Seq<AbstractDataType> functionTypes() {
    return Scala.seqOf(org.apache.spark.sql.types.AnyDataType$.MODULE$);
  }

  @Override
  public final HigherOrderFunction bindInternal(
      Function2<Expression, Seq<Tuple2<DataType, Object>>, LambdaFunction> bind) {
    List<Tuple2<DataType, Object>> types =
        parameterTypes().stream()
            .map(each -> new Tuple2<DataType, Object>(each.type(), each.nullable()))
            .toList();
    return (HigherOrderFunction)
        withChildren(List.of(child(0), bind.apply(child(1), Scala.seq(types))));
  }

  @Override
  public final boolean resolved() {
    if (resolved == null) {
      resolved = HigherOrderFunction.super.resolved();
    }
    return resolved;
  }

  @Override
  public final boolean nullable() {
    return child(0).nullable();
  }

  @Override
  public TypeCheckResult checkInputDataTypes() {
    return HigherOrderFunction.super.checkInputDataTypes();
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }
}
