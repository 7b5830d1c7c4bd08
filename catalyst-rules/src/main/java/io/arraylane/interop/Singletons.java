package io.arraylane.interop;

import java.util.List;
import org.apache.spark.sql.catalyst.analysis.AnsiTypeCoercion$;
import org.apache.spark.sql.catalyst.analysis.DeduplicateRelations$;
import org.apache.spark.sql.catalyst.analysis.PersistedView$;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction$;
import org.apache.spark.sql.catalyst.analysis.ViewType;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.AttributeMap;
import org.apache.spark.sql.catalyst.expressions.AttributeMap$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionSet;
import org.apache.spark.sql.catalyst.expressions.ExpressionSet$;
import org.apache.spark.sql.catalyst.expressions.NullOrdering;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateMode;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.optimizer.NormalizeFloatingNumbers$;
import org.apache.spark.sql.catalyst.plans.Cross$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.ColumnStat;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import scala.Option;
import scala.collection.immutable.Seq;

/** Scala's objects, under names that Java can read. */
public final class Singletons {
  public static final ViewType PERSISTED_VIEW = PersistedView$.MODULE$;
  public static final NullOrdering NULLS_FIRST = NullsFirst$.MODULE$;
  public static final NullOrdering NULLS_LAST = NullsLast$.MODULE$;
  public static final AggregateMode PARTIAL = Partial$.MODULE$;
  public static final AggregateMode COMPLETE = Complete$.MODULE$;
  public static final JoinType CROSS = Cross$.MODULE$;
  public static final JoinType LEFT_OUTER = LeftOuter$.MODULE$;
  public static final JoinType RIGHT_OUTER = RightOuter$.MODULE$;
  public static final JoinType LEFT_SEMI = LeftSemi$.MODULE$;
  public static final JoinType LEFT_ANTI = LeftAnti$.MODULE$;

  private Singletons() {}

  public static AttributeMap<ColumnStat> noColumnStats() {
    return AttributeMap$.MODULE$.empty();
  }

  /** The value with one NaN and one zero, at any depth, as Spark's own join keys have. */
  public static Expression withNormalFloats(Expression value) {
    return NormalizeFloatingNumbers$.MODULE$.normalize(value);
  }

  /** The type to which SQL converts values of the two types to compare them, if it has one. */
  public static Option<DataType> widerType(DataType one, DataType other) {
    return AnsiTypeCoercion$.MODULE$.findWiderTypeForTwo(one, other);
  }

  public static SortOrder ascending(Expression key) {
    return new SortOrder(key, Ascending$.MODULE$, NULLS_FIRST, Scala.seqOf());
  }

  public static ExpressionSet setOf(List<Expression> expressions) {
    return ExpressionSet$.MODULE$.apply(Scala.seq(expressions));
  }

  /** The plan with new column ids for each further use of a table, as the analyzer gives them. */
  public static LogicalPlan withDistinctRelations(LogicalPlan plan) {
    return DeduplicateRelations$.MODULE$.apply(plan);
  }

  /** A call by name, for the analyzer to look up. */
  public static Expression unresolvedCall(String function, Seq<Expression> arguments) {
    return UnresolvedFunction$.MODULE$.apply(function, arguments, false);
  }
}
