package io.arraylane.interop;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.types.AbstractDataType;
import org.apache.spark.sql.types.AnyDataType$;
import org.apache.spark.sql.types.ArrayType$;
import org.apache.spark.sql.types.DataType;
import scala.Function2;
import scala.Tuple2;
import scala.collection.immutable.Seq;

/**
 * Scala's {@code HigherOrderFunction} trait, for an expression whose children are lists, then other
 * values, then one lambda. Spark 4.3 rebuilds such an expression in that order.
 *
 * <p>In Java a class's method wins over an interface's, so the expression must itself forward
 * {@code resolved}, {@code checkInputDataTypes} and {@code doGenCode} to this interface, and return
 * {@link #PATTERNS} from {@code nodePatterns}.
 */
public interface HigherOrderNode extends HigherOrderFunction, CodegenFallback {
  Seq<scala.Enumeration.Value> PATTERNS = Scala.seqOf(TreePattern.HIGH_ORDER_FUNCTION());

  /** What the analyzer needs to know of a lambda's parameter. */
  record Parameter(DataType type, boolean nullable) {}

  /** How many of the children are lists. */
  int lists();

  default int lambdaPosition() {
    return ((Expression) this).children().size() - 1;
  }

  /** The lambda's parameters, given how many the user wrote. The other children are resolved. */
  List<Parameter> parameters(int written);

  /** Scala's setter of the trait's field, which {@link #PATTERNS} makes needless. */
  @Override
  default void
      org$apache$spark$sql$catalyst$expressions$HigherOrderFunction$_setter_$nodePatterns_$eq(
          Seq<scala.Enumeration.Value> patterns) {}

  @Override
  default Seq<Expression> arguments() {
    List<Expression> others = Trees.children((Expression) this);
    others.remove(lambdaPosition());
    return Scala.seq(others);
  }

  @Override
  default Seq<AbstractDataType> argumentTypes() {
    return Scala.seq(
        IntStream.range(0, arguments().size())
            .mapToObj(i -> i < lists() ? ArrayType$.MODULE$ : AnyDataType$.MODULE$)
            .toList());
  }

  @Override
  default Seq<Expression> functions() {
    return Scala.seqOf(((Expression) this).children().apply(lambdaPosition()));
  }

  @Override
  default Seq<AbstractDataType> functionTypes() {
    return Scala.seqOf(AnyDataType$.MODULE$);
  }

  @Override
  default HigherOrderFunction bindInternal(
      Function2<Expression, Seq<Tuple2<DataType, Object>>, LambdaFunction> bind) {
    Expression unbound = functions().head();
    // Spark also takes a plain value for a lambda that ignores its parameters.
    int written = unbound instanceof LambdaFunction lambda ? lambda.arguments().size() : 0;
    List<Tuple2<DataType, Object>> types =
        parameters(written).stream()
            .map(each -> new Tuple2<DataType, Object>(each.type(), each.nullable()))
            .toList();
    List<Expression> children = Trees.children((Expression) this);
    children.set(lambdaPosition(), bind.apply(unbound, Scala.seq(types)));
    return (HigherOrderFunction) ((ExpressionNode) this).withChildren(children);
  }
}
