package io.arraylane.function.higherorder;

import io.arraylane.function.BatchForm;
import io.arraylane.function.Lambdas;
import io.arraylane.function.list.Subscript;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.lambda.Fold;
import io.arraylane.lambda.ListLambda;
import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.HigherOrderFunction;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.ZipWith;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;

/** The batch forms of the functions that take a lambda, ours and Spark's alike. */
public final class LambdaForms {
  private LambdaForms() {}

  /** The list of the lambda's values, for the elements of the lists taken side by side. */
  public static BatchForm transform(List<BatchForm> lists, Expression lambda) {
    return walk(
        lists, lambda, (captures, body) -> ListLambda.transform(lists.size(), captures, body));
  }

  public static BatchForm filter(Expression list, Expression lambda, ValueType type) {
    return walk(
        BatchForm.values(List.of(list)),
        lambda,
        (captures, body) -> ListLambda.filter(type, captures, body));
  }

  /** See {@link ListLambda#quantifier}. */
  public static BatchForm quantifier(
      Expression list, Expression lambda, boolean decisive, boolean heedsNulls) {
    return walk(
        BatchForm.values(List.of(list)),
        lambda,
        (captures, body) -> ListLambda.quantifier(decisive, heedsNulls, captures, body));
  }

  private static BatchForm walk(List<BatchForm> lists, Expression lambda, BatchForm.Maker maker) {
    return new BatchForm.Lambda(lists, (LambdaFunction) lambda, List.of(), maker, false);
  }

  /**
   * A fold, whose lambda takes the running value, the element and perhaps its index.
   *
   * @param start empty to start from the first element
   * @param finish a lambda that is applied to the final value
   */
  public static BatchForm fold(
      Expression list,
      Optional<Expression> start,
      LambdaFunction step,
      Optional<LambdaFunction> finish,
      ValueType type) {
    BatchForm folded =
        start
            .flatMap(value -> sum(list, value, step))
            .orElseGet(
                () ->
                    new BatchForm.Lambda(
                        BatchForm.values(List.of(list)),
                        step,
                        BatchForm.values(start.stream().toList()),
                        Fold::new,
                        true));
    BatchForm finished = finish.map(lambda -> transform(List.of(folded), lambda)).orElse(folded);
    return new BatchForm.Kernel(
        () -> Subscript.fromZero(type, Validity.NULL),
        List.of(finished, new BatchForm.Value(new Literal(0, DataTypes.IntegerType))),
        false);
  }

  /** Present where the step adds, to a floating sum, something that does not depend on it. */
  private static Optional<BatchForm> sum(Expression list, Expression start, LambdaFunction step) {
    List<NamedLambdaVariable> variables = Lambdas.variables(step);
    NamedLambdaVariable running = variables.get(0);
    Primitive type = Primitives.of(running.dataType()).filter(Primitive::isFloating).orElse(null);
    if (type == null || !(step.function() instanceof Add add)) {
      return Optional.empty();
    }
    boolean comesFirst = is(add.left(), running);
    Expression added = comesFirst ? add.right() : add.left();
    if ((!comesFirst && !is(add.right(), running)) || Trees.any(added, part -> is(part, running))) {
      return Optional.empty();
    }
    Expression term =
        added instanceof Cast cast && cast.child().dataType() instanceof FloatType
            ? cast.child()
            : added;
    if (is(term, variables.get(1)) && (list instanceof ZipWith || list instanceof ArrayTransform)) {
      // That list need never be built.
      HigherOrderFunction source = (HigherOrderFunction) list;
      return Optional.of(
          sum(
              Scala.list(source.arguments()),
              (LambdaFunction) source.functions().head(),
              start,
              type,
              false));
    }
    LambdaFunction terms =
        new LambdaFunction(term, Scala.seq(variables.subList(1, variables.size())), false);
    return Optional.of(sum(List.of(list), terms, start, type, comesFirst));
  }

  private static BatchForm sum(
      List<Expression> lists,
      LambdaFunction terms,
      Expression start,
      Primitive type,
      boolean skipsAfterNull) {
    return new BatchForm.Lambda(
        BatchForm.values(lists),
        terms,
        BatchForm.values(List.of(start)),
        (captures, body) -> ListLambda.sum(type, skipsAfterNull, lists.size(), captures + 1, body),
        false);
  }

  /** Whether the lambda returns its first parameter. */
  public static boolean isIdentity(LambdaFunction lambda) {
    return is(lambda.function(), Lambdas.variables(lambda).get(0));
  }

  private static boolean is(Expression node, NamedLambdaVariable variable) {
    return node instanceof NamedLambdaVariable each && each.exprId().equals(variable.exprId());
  }
}
