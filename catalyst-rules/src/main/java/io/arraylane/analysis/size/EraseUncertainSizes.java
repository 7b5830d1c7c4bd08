package io.arraylane.analysis.size;

import io.arraylane.function.Call;
import io.arraylane.function.SizeRule;
import io.arraylane.function.embedding.EmbeddingSum;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.TransparentNode;
import io.arraylane.interop.Trees;
import io.arraylane.shim.Registries;
import java.util.List;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.analysis.SQLFunctionExpression;
import org.apache.spark.sql.catalyst.analysis.SQLScalarFunction;
import org.apache.spark.sql.catalyst.analysis.TempResolvedColumn;
import org.apache.spark.sql.catalyst.expressions.ArrayCompact;
import org.apache.spark.sql.catalyst.expressions.ArrayDistinct;
import org.apache.spark.sql.catalyst.expressions.ArrayFilter;
import org.apache.spark.sql.catalyst.expressions.ArrayMax;
import org.apache.spark.sql.catalyst.expressions.ArrayMin;
import org.apache.spark.sql.catalyst.expressions.ArrayRemove;
import org.apache.spark.sql.catalyst.expressions.ArrayRepeat;
import org.apache.spark.sql.catalyst.expressions.ArraySort;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CommonExpressionDef;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateMap;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.ElementAt;
import org.apache.spark.sql.catalyst.expressions.ExplodeBase;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExtractValue;
import org.apache.spark.sql.catalyst.expressions.GeneratorOuter;
import org.apache.spark.sql.catalyst.expressions.Greatest;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.InheritAnalysisRules;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Least;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapConcat;
import org.apache.spark.sql.catalyst.expressions.MapEntries;
import org.apache.spark.sql.catalyst.expressions.MapFromArrays;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MapValues;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NonSQLExpression;
import org.apache.spark.sql.catalyst.expressions.NthValue;
import org.apache.spark.sql.catalyst.expressions.OffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.Reverse;
import org.apache.spark.sql.catalyst.expressions.Shuffle;
import org.apache.spark.sql.catalyst.expressions.Slice;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.UpdateFields;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.With;
import org.apache.spark.sql.catalyst.expressions.ZipWith;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AnyValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Mode;
import org.apache.spark.sql.catalyst.plans.logical.DefaultValueExpression;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Many of Spark's functions return their argument's type, and with it a size that no longer holds.
 * An expression that is not known to keep sizes gets its arguments as plain lists.
 */
public final class EraseUncertainSizes {
  /**
   * Functions whose builders are wrapped, so that their arguments lose their sizes at once. A rule
   * would be too late: a CTE or VALUES copies an expression's type before any rule sees it.
   */
  private static final List<String> RESIZING_FUNCTIONS =
      List.of(
          "aggregate",
          "array_append",
          "array_compact",
          "array_distinct",
          "array_except",
          "array_insert",
          "array_intersect",
          "array_prepend",
          "array_remove",
          "array_union",
          "concat",
          "filter",
          "flatten",
          "lag",
          "lead",
          "reduce",
          "slice",
          "stack");

  /** These follow {@link SizeRule#KEEPS_ELEMENTS}. */
  private static final List<Class<?>> DROP_ELEMENTS =
      List.of(
          ArrayCompact.class,
          ArrayDistinct.class,
          ArrayFilter.class,
          ArrayRemove.class,
          Slice.class);

  /** These follow {@link SizeRule#KEEPS_ALL}. A {@link Call} asks its function instead. */
  private static final List<Class<?>> KEEP_SIZES =
      List.of(
          // Our aggregate, and the nodes that only stand for their child.
          TransparentNode.class,
          EmbeddingSum.class,
          NamedExpression.class,
          TempResolvedColumn.class,
          LambdaFunction.class,
          SortOrder.class,
          AggregateExpression.class,
          WindowExpression.class,
          SubqueryExpression.class,
          InheritAnalysisRules.class,
          With.class,
          CommonExpressionDef.class,
          DefaultValueExpression.class,
          GeneratorOuter.class,
          TryEval.class,
          Cast.class,
          UserDefinedExpression.class,
          NonSQLExpression.class,
          SQLFunctionExpression.class,
          SQLScalarFunction.class,
          // These merge their operands' types, which keeps only the sizes that all share.
          If.class,
          CaseWhen.class,
          Coalesce.class,
          Least.class,
          Greatest.class,
          CreateArray.class,
          CreateMap.class,
          MapConcat.class,
          // These return, wrap or reorder whole values.
          CreateNamedStruct.class,
          UpdateFields.class,
          ExtractValue.class,
          ElementAt.class,
          ExplodeBase.class,
          Inline.class,
          ArrayRepeat.class,
          ArrayMax.class,
          ArrayMin.class,
          SortArray.class,
          ArraySort.class,
          Reverse.class,
          Shuffle.class,
          ArrayTransform.class,
          ZipWith.class,
          MapKeys.class,
          MapValues.class,
          MapEntries.class,
          MapFromArrays.class,
          Min.class,
          Max.class,
          First.class,
          Last.class,
          AnyValue.class,
          MaxMinBy.class,
          Mode.class,
          CollectList.class,
          CollectSet.class,
          NthValue.class);

  /** One of Spark's builders, whose result is given plain lists. */
  private record Mended(Function1<Seq<Expression>, Expression> builder)
      implements Function1<Seq<Expression>, Expression> {
    @Override
    public Expression apply(Seq<Expression> arguments) {
      return erase(builder.apply(arguments));
    }
  }

  private EraseUncertainSizes() {}

  public static void mendBuilders(FunctionRegistry registry) {
    for (String name : RESIZING_FUNCTIONS) {
      FunctionIdentifier key = Registries.builtIn(name);
      Option<Function1<Seq<Expression>, Expression>> builder = registry.lookupFunctionBuilder(key);
      if (builder.equals(FunctionRegistry.builtin().lookupFunctionBuilder(key))) {
        Registries.put(
            registry, key, registry.lookupFunction(key).get(), new Mended(builder.get()));
      }
    }
  }

  /**
   * The parser builds {@code a || b} without the registry. This makes it a call of {@code concat}.
   */
  public static Expression routeConcat(Expression node, FunctionRegistry registry) {
    if (!(node instanceof Concat) || node.childrenResolved()) {
      return node instanceof Concat ? erase(node) : node;
    }
    boolean isSparks =
        Scala.optional(registry.lookupFunctionBuilder(Registries.builtIn("concat"))).orElse(null)
            instanceof Mended;
    return isSparks ? Singletons.unresolvedCall("concat", node.children()) : node;
  }

  static Expression rewrite(Expression node) {
    if (node instanceof Call call) {
      return call.withCertainSizes();
    }
    return KEEP_SIZES.stream().noneMatch(kind -> kind.isInstance(node))
            && SizeRule.claimsSizes(node)
        ? erase(node)
        : node;
  }

  /** For one of Spark's expressions that may not keep every size. */
  private static Expression erase(Expression call) {
    if (shiftsInNulls(call)) {
      return call;
    }
    boolean keepsElements = DROP_ELEMENTS.contains(call.getClass());
    return (keepsElements ? SizeRule.KEEPS_ELEMENTS : SizeRule.KEEPS_NONE).applyTo(call);
  }

  /**
   * {@code lag} and {@code lead} keep sizes, unless a default of another size could be mixed in.
   */
  private static boolean shiftsInNulls(Expression call) {
    return call instanceof OffsetWindowFunction shift
        && Trees.children(call).get(2) instanceof Literal fill
        && fill.value() == null
        && shift.input().resolved();
  }
}
