package io.arraylane.analysis.registry;

import io.arraylane.analysis.advice.DuckDbNames;
import io.arraylane.analysis.advice.WarnOfSortByEquality;
import io.arraylane.analysis.order.SortNullsLast;
import io.arraylane.analysis.size.CheckCasts;
import io.arraylane.analysis.size.EraseUncertainSizes;
import io.arraylane.analysis.size.ExplainValues;
import io.arraylane.analysis.size.KeepViewSizes;
import io.arraylane.analysis.size.ResolveSizes;
import io.arraylane.analysis.storage.CheckDeltaUpdates;
import io.arraylane.analysis.storage.CheckWrites;
import io.arraylane.analysis.storage.DeclareColumns;
import io.arraylane.analysis.storage.DeclareInCatalogs;
import io.arraylane.analysis.storage.DescribeSizes;
import io.arraylane.analysis.storage.GivenSchemas;
import io.arraylane.analysis.storage.KeepPaddedSizes;
import io.arraylane.analysis.storage.MarkCopiedHints;
import io.arraylane.analysis.storage.OpenFloat16;
import io.arraylane.analysis.storage.RestoreStoredSizes;
import io.arraylane.analysis.storage.StampSizes;
import io.arraylane.interop.NamedRule;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.parser.TypeSyntax;
import io.arraylane.shim.HintRules;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;

/** Injects the parser, the functions and the rules that carry ARRAY(N) through Spark. */
public final class TypeRules {
  private TypeRules() {}

  public static void inject(SparkSessionExtensions extensions) {
    CatalogueFunction.registerAsBuiltIn();
    TypeSyntax.inject(extensions, session -> HintRules.ensure(session, hintRule(session)));
    extensions.injectHintResolutionRule(TypeRules::hintRule);
    extensions.injectPlannerStrategy(MarkCopiedHints::new);
    extensions.injectResolutionRule(
        session -> {
          // The first hook that sees the session's own registry, and it precedes any lookup.
          CatalogueFunction.register(session, true);
          EraseUncertainSizes.mendBuilders(session.sessionState().functionRegistry());
          return new NamedRule<LogicalPlan>(
              ResolveSizes.class,
              plan -> {
                HintRules.ensure(session, hintRule(session));
                return ResolveSizes.rewrite(
                    FunctionSignatures.showResults(
                        PreferPersistentFunctions.rewrite(plan, session)),
                    RestoreStoredSizes::rewrite,
                    node -> StampSizes.rewrite(CheckWrites.noteView(node)));
              });
        });
    extensions.injectResolutionRule(
        session -> new NamedRule<>(SortNullsLast.class, SortNullsLast::rewrite));
    extensions.injectPostHocResolutionRule(
        session ->
            new NamedRule<LogicalPlan>(
                CheckWrites.class,
                plan -> afterResolution(KeepPaddedSizes.rewrite(plan), session)));
    extensions.injectPostHocResolutionRule(
        session -> new NamedRule<>(WarnOfSortByEquality.class, WarnOfSortByEquality::check));
    extensions.injectPlanNormalizationRule(
        session -> new NamedRule<>(CheckDeltaUpdates.class, CheckDeltaUpdates::rewrite));
  }

  private static Rule<LogicalPlan> hintRule(SparkSession session) {
    return new NamedRule<>(DeclareColumns.class, plan -> beforeResolution(plan, session));
  }

  private static LogicalPlan beforeResolution(LogicalPlan plan, SparkSession session) {
    DuckDbNames.explain(plan, session);
    FunctionRegistry functions = session.sessionState().functionRegistry();
    return FunctionSignatures.restore(PreferPersistentFunctions.rewrite(plan, session))
        .resolveOperatorsUp(
            Scala.total(
                node ->
                    Trees.mapExpressions(
                        KeepViewSizes.mark(
                            DeclareColumns.rewrite(
                                GivenSchemas.rewrite(
                                    OpenFloat16.rewrite(
                                        SortNullsLast.markStated(
                                            ExplainValues.mark(ClientCall.hideExpressions(node))),
                                        session)))),
                        root ->
                            Trees.up(
                                CheckCasts.keepName(root),
                                each -> EraseUncertainSizes.routeConcat(each, functions)))));
  }

  private static LogicalPlan afterResolution(LogicalPlan plan, SparkSession session) {
    if (plan.analyzed()
        || !plan.exists(node -> node instanceof Command || node instanceof WriteToStream)) {
      return plan;
    }
    SessionCatalog catalog = session.sessionState().catalog();
    LogicalPlan checked =
        plan.resolveOperatorsUp(
            Scala.total(
                node ->
                    node.childrenResolved()
                        ? CheckWrites.rewrite(
                            DeclareInCatalogs.rewrite(DeclareColumns.rewriteAdded(node, catalog)),
                            session)
                        : node));
    return DescribeSizes.rewrite(
        TemporaryFunctionCommand.rewrite(FunctionSignatures.store(checked)), catalog);
  }
}
