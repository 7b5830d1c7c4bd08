package io.arraylane.interop;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import scala.Option;
import scala.collection.immutable.Seq;

/** Catalyst's tree methods, with Java's functions and lists. */
public final class Trees {
  private Trees() {}

  public static List<Expression> children(Expression node) {
    return Scala.list(node.children());
  }

  public static boolean any(Expression root, Predicate<Expression> test) {
    return root.exists(test::test);
  }

  public static boolean contains(Expression root, Class<?> kind) {
    return any(root, kind::isInstance);
  }

  /** Whether some part that passes the test makes the whole NULL, when it is NULL itself. */
  public static boolean isNullWith(Expression root, Predicate<Expression> test) {
    return test.test(root)
        || (root.nullIntolerant() && root.children().exists(child -> isNullWith(child, test)));
  }

  public static Expression mapChildren(Expression node, UnaryOperator<Expression> change) {
    return node.mapChildren(change::apply);
  }

  public static Expression up(Expression root, UnaryOperator<Expression> change) {
    return root.transformUp(Scala.total(change));
  }

  public static Expression down(Expression root, UnaryOperator<Expression> change) {
    return root.transformDown(Scala.total(change));
  }

  public static <P extends QueryPlan<P>> P mapExpressions(
      P node, UnaryOperator<Expression> change) {
    @SuppressWarnings("unchecked") // Scala's this.type is erased.
    P changed = (P) node.mapExpressions(change::apply);
    return changed;
  }

  /** The operands of nested ANDs, from left to right. */
  public static List<Expression> conjuncts(Expression condition) {
    return condition instanceof And and
        ? Stream.of(and.left(), and.right()).flatMap(side -> conjuncts(side).stream()).toList()
        : List.of(condition);
  }

  public static Expression bind(Expression expression, Seq<Attribute> input) {
    return BindReferences.bindReference(
        expression,
        org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(input),
        false);
  }

  public static Expression literal(Object value) {
    return Literal$.MODULE$.apply(value);
  }

  public static SortOrder sortKey(Expression value, boolean ascends, boolean nullsFirst) {
    return new SortOrder(
        value,
        ascends ? Ascending$.MODULE$ : Descending$.MODULE$,
        nullsFirst ? Singletons.NULLS_FIRST : Singletons.NULLS_LAST,
        Scala.seqOf());
  }

  public static Alias alias(Expression value, String name) {
    return new Alias(
        value, name, NamedExpression.newExprId(), Scala.seqOf(), Scala.none(), Scala.seqOf());
  }

  /** {@code value} as the very column {@code column}, for the operators that refer to that. */
  public static Alias aliasAs(Expression value, Attribute column) {
    return new Alias(
        value,
        column.name(),
        column.exprId(),
        column.qualifier(),
        Option.apply(column.metadata()),
        Scala.seqOf());
  }

  /** The operator, with each column that it reads as nullable as its input says. */
  public static LogicalPlan withNullabilityOfInput(LogicalPlan node) {
    Map<ExprId, Boolean> nullable = new HashMap<>();
    Scala.list(node.inputSet()).forEach(column -> nullable.put(column.exprId(), column.nullable()));
    return mapExpressions(
        node,
        root ->
            up(
                root,
                each ->
                    each instanceof Attribute column
                        ? column.withNullability(
                            nullable.getOrDefault(column.exprId(), column.nullable()))
                        : each));
  }

  public static Expression unaliased(Expression named) {
    return named instanceof Alias alias ? alias.child() : named;
  }

  public static Attribute attribute(Expression named) {
    return ((NamedExpression) named).toAttribute();
  }

  /** Scala's traits extend {@code Expression}, but javac sees only interfaces. */
  public static List<Expression> expressions(Seq<? extends NamedExpression> named) {
    return Scala.list(named).stream().map(Expression.class::cast).toList();
  }

  public static Seq<NamedExpression> named(List<? extends Expression> expressions) {
    return Scala.seq(expressions.stream().map(NamedExpression.class::cast).toList());
  }

  /**
   * A copy in which each field of the given class has been changed, whatever else this Spark's has.
   */
  public static <N extends TreeNode<N>, F> N mapFields(
      N node, Class<F> kind, UnaryOperator<F> change) {
    Object[] fields = new Object[node.productArity()];
    Arrays.setAll(
        fields,
        i ->
            kind.isInstance(node.productElement(i))
                ? change.apply(kind.cast(node.productElement(i)))
                : node.productElement(i));
    return node.makeCopy(fields);
  }

  /** The same unary operator over another input. */
  public static LogicalPlan over(LogicalPlan operator, LogicalPlan input) {
    return operator.withNewChildren(Scala.seqOf(input));
  }

  public static List<Attribute> output(QueryPlan<?> plan) {
    return Scala.list(plan.output());
  }

  public static StructField field(Attribute column) {
    return new StructField(column.name(), column.dataType(), column.nullable(), column.metadata());
  }

  public static StructField field(ColumnDefinition column) {
    return new StructField(column.name(), column.dataType(), column.nullable(), column.metadata());
  }

  /** The column with the field's type and metadata. */
  public static Expression withField(ColumnDefinition column, StructField field) {
    return mapFields(
        Trees.<Expression, DataType>mapFields(column, DataType.class, type -> field.dataType()),
        Metadata.class,
        metadata -> field.metadata());
  }

  /** {@code value} under the name and metadata of {@code field}. */
  public static Alias alias(Expression value, StructField field) {
    return new Alias(
        value,
        field.name(),
        NamedExpression.newExprId(),
        Scala.seqOf(),
        Option.apply(field.metadata()),
        Scala.seqOf());
  }

  /** The plan with each column changed, given its position; the plan itself if none is. */
  public static LogicalPlan mapColumns(
      LogicalPlan plan, BiFunction<Integer, Attribute, Expression> change) {
    List<Attribute> columns = output(plan);
    List<Expression> changed =
        IntStream.range(0, columns.size()).mapToObj(i -> change.apply(i, columns.get(i))).toList();
    return changed.equals(columns) ? plan : new Project(named(changed), plan);
  }
}
