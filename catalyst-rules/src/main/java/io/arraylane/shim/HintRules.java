package io.arraylane.shim;

import io.arraylane.interop.Scala;
import java.lang.reflect.Field;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.Analyzer;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/** With Hive support, Spark 4.1 builds its analyzer without the injected hint rules. */
public final class HintRules {
  private HintRules() {}

  /**
   * Adds the rule to the session's analyzer unless it is there. Not while the analyzer is being
   * built.
   */
  public static void ensure(SparkSession session, Rule<LogicalPlan> rule) {
    Analyzer analyzer = session.sessionState().analyzer();
    List<Rule<LogicalPlan>> rules = Scala.list(analyzer.hintResolutionRules());
    if (rules.stream().noneMatch(each -> each.ruleName().equals(rule.ruleName()))) {
      rules.add(rule);
      try {
        Field field = Analyzer.class.getDeclaredField("hintResolutionRules");
        field.setAccessible(true);
        field.set(analyzer, Scala.seq(rules));
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("Arraylane does not know this Spark's analyzer", e);
      }
    }
  }
}
