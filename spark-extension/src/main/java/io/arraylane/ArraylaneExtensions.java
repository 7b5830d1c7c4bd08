package io.arraylane;

import io.arraylane.analysis.TypeRules;
import io.arraylane.compat.NamedRule;
import io.arraylane.optimizer.ProjectSortKeys;
import io.arraylane.planning.ColumnarRules;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.BoxedUnit;

/** The entry point: set {@code spark.sql.extensions=io.arraylane.ArraylaneExtensions}. */
public final class ArraylaneExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    TypeRules.inject(extensions);
    extensions.injectOptimizerRule(
        session -> new NamedRule<>(ProjectSortKeys.class, ProjectSortKeys::rewrite));
    extensions.injectQueryStagePrepRule(session -> new ColumnarRules().preColumnarTransitions());
    extensions.injectColumnar(session -> new ColumnarRules());
    return BoxedUnit.UNIT;
  }
}
