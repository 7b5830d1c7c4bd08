package io.arraylane.planning;

import io.arraylane.analysis.registry.LateRegistration;
import io.arraylane.analysis.registry.TypeRules;
import io.arraylane.call.MatchRank;
import io.arraylane.call.TableFunctions;
import io.arraylane.interop.NamedRule;
import io.arraylane.interop.Scala;
import io.arraylane.optimizer.JoinByRank;
import io.arraylane.optimizer.ProjectCorrelatedSortKeys;
import io.arraylane.optimizer.ProjectSortKeys;
import io.arraylane.optimizer.PushFiltersToLeft;
import io.arraylane.optimizer.RenewTablesOfStreams;
import io.arraylane.optimizer.SearchJoins;
import io.arraylane.vectorindex.build.IndexCommand;
import io.arraylane.vectorindex.search.UseVectorIndex;
import java.util.List;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.TableFunctionRegistry;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkStrategy;

/** Everything that the extension adds to a session. */
public final class Injections {
  private Injections() {}

  public static void into(SparkSessionExtensions extensions) {
    TypeRules.inject(extensions);
    // Each session starts with a copy of this registry, and only its functions may be in a view.
    TableFunctions.register(TableFunctionRegistry.builtin());
    extensions.injectPostHocResolutionRule(
        session ->
            new NamedRule<>(ProjectCorrelatedSortKeys.class, ProjectCorrelatedSortKeys::rewrite));
    extensions.injectPlanNormalizationRule(
        session -> new NamedRule<>(RenewTablesOfStreams.class, RenewTablesOfStreams::rewrite));
    extensions.injectPlanNormalizationRule(
        session -> new NamedRule<>(JoinByRank.class, JoinByRank::rewrite));
    extensions.injectPlanNormalizationRule(
        session -> new NamedRule<>(MatchRank.class, MatchRank::rewrite));
    extensions.injectOptimizerRule(
        session -> new NamedRule<>(ProjectSortKeys.class, ProjectSortKeys::rewrite));
    extensions.injectOptimizerRule(
        session -> new NamedRule<>(PushFiltersToLeft.class, PushFiltersToLeft::rewrite));
    extensions.injectPreCBORule(RenewFailedCaches::in);
    // Once filters have reached their joins.
    extensions.injectPreCBORule(
        session -> new NamedRule<>(SearchJoins.class, SearchJoins::rewrite));
    extensions.injectPreCBORule(
        session ->
            new NamedRule<LogicalPlan>(
                UseVectorIndex.class, plan -> UseVectorIndex.rewrite(plan, session)));
    extensions.injectPostHocResolutionRule(
        session -> new NamedRule<>(IndexCommand.class, IndexCommand::rewrite));
    extensions.injectPlannerStrategy(session -> new NearestJoinStrategy());
    extensions.injectPlannerStrategy(session -> new KMeansStrategy());
    extensions.injectPlannerStrategy(session -> new DuplicatesStrategy());
    extensions.injectQueryStagePrepRule(session -> new ColumnarRules().preColumnarTransitions());
    extensions.injectColumnar(session -> new ColumnarRules());
  }

  /** What can still be added to a session that is running. */
  public static void intoRunning(SparkSession session) {
    LateRegistration.register(session);
    TableFunctions.register(TableFunctionRegistry.builtin());
    TableFunctions.register(session.sessionState().tableFunctionRegistry());
    ExperimentalMethods hooks = session.experimental();
    List<SparkStrategy> strategies = Scala.list(hooks.extraStrategies());
    if (strategies.stream().noneMatch(NearestJoinStrategy.class::isInstance)) {
      strategies.add(new NearestJoinStrategy());
      strategies.add(new KMeansStrategy());
      strategies.add(new DuplicatesStrategy());
      hooks.extraStrategies_$eq(Scala.seq(strategies));
      List<Rule<LogicalPlan>> rules = Scala.list(hooks.extraOptimizations());
      rules.add(RenewFailedCaches.in(session));
      hooks.extraOptimizations_$eq(Scala.seq(rules));
    }
  }
}
