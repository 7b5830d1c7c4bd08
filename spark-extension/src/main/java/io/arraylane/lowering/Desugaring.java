package io.arraylane.lowering;

import io.arraylane.function.Lambdas;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Primitives;
import io.arraylane.type.Relabel;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.TaggingExpression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;

/** Spells some of Spark's expressions with others that have the same values and errors. */
final class Desugaring {
  private static final int MAX_OPERANDS = 32;

  private Desugaring() {}

  /** One step. The node itself if there is no simpler spelling. */
  static Expression of(Expression node) {
    if (node instanceof Relabel || node instanceof TaggingExpression) {
      return node.children().head();
    } else if (node instanceof Not not) {
      return new EqualTo(not.child(), Literal.FalseLiteral());
    } else if (node instanceof Size size && size.legacySizeOfNull()) {
      return new Coalesce(
          Scala.seqOf(new Size(size.child(), false), new Literal(-1, DataTypes.IntegerType)));
    } else if (node instanceof Cast cast
        && cast.dataType() instanceof ArrayType to
        && cast.child().dataType() instanceof ArrayType from) {
      return Primitives.valueType(from).equals(Primitives.valueType(to))
          ? cast.child()
          : new ArrayTransform(
              cast.child(),
              Lambdas.over(from, element -> Casts.like(cast, element, to.elementType())));
    }
    return node.children().size() > MAX_OPERANDS ? node : inPairs(node, Trees.children(node));
  }

  private static Expression inPairs(Expression node, List<Expression> operands) {
    if (node instanceof CaseWhen) {
      int last = operands.size() - 1;
      Expression otherwise =
          last % 2 == 0 ? operands.get(last) : new Literal(null, node.dataType());
      for (int when = (last - 1) / 2 * 2; when >= 0; when -= 2) {
        otherwise = new If(operands.get(when), operands.get(when + 1), otherwise);
      }
      return otherwise;
    } else if (node instanceof In in) {
      return operands.stream()
          .skip(1)
          .<Expression>map(item -> new EqualTo(in.value(), item))
          .reduce(Or::new)
          .orElse(node);
    } else if (operands.size() == 2) {
      return node;
    } else if (node instanceof Coalesce) {
      return operands.stream().reduce((a, b) -> new Coalesce(Scala.seqOf(a, b))).orElseThrow();
    } else if (node instanceof Least) {
      return operands.stream().reduce((a, b) -> new Least(Scala.seqOf(a, b))).orElseThrow();
    } else if (node instanceof Greatest) {
      return operands.stream().reduce((a, b) -> new Greatest(Scala.seqOf(a, b))).orElseThrow();
    }
    return node;
  }
}
