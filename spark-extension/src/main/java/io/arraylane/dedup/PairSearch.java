package io.arraylane.dedup;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.shiftright;

import io.arraylane.analysis.registry.LateRegistration;
import io.arraylane.function.join.NearestCondition;
import io.arraylane.interop.Columns;
import io.arraylane.interop.Scala;
import io.arraylane.optimizer.JoinByRank;
import io.arraylane.optimizer.SearchJoins;
import io.arraylane.plan.DuplicateInput;
import io.arraylane.plan.DuplicateRule;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/**
 * Finds pairs of rows within the threshold, by our join. Rows are given as records whose key is a
 * position. A pair is a record of the left row, the right row and their cost: the bits of a DOUBLE
 * that is smaller for a nearer pair.
 */
final class PairSearch {
  /** Counted on the driver: the joins that ran, and the pairs that they scored and found. */
  record Metrics(SQLMetric searches, SQLMetric scored, SQLMetric found) {}

  private static final int WIDTH = 3;
  private static final Column LEFT = col("a.label");
  private static final Column RIGHT = col("b.label");

  private final OrderedRows rows;
  private final DuplicateRule rule;
  private final SparkSession session;
  private final Metrics metrics;
  private final List<Expression> values = new ArrayList<>();
  private final StructType schema;
  private final Column score;
  private final Column isMatch;

  PairSearch(
      OrderedRows rows,
      DuplicateRule rule,
      DuplicateInput input,
      SparkSession session,
      Metrics metrics) {
    this.rows = rows;
    this.rule = rule;
    this.session = session;
    this.metrics = metrics;
    values.add(input.vector());
    StructType columns =
        new StructType()
            .add("label", DataTypes.LongType, false)
            .add("vector", input.vector().dataType());
    score = call_function(rule.function(), col("a.vector"), col("b.vector"));
    Column matches =
        call_function("approx_within", score, lit(rule.threshold()), lit(rule.recall()));
    for (Expression key : input.keys()) {
      String name = "key" + values.size();
      values.add(key);
      columns = columns.add(name, key.dataType());
      matches = matches.and(col("a." + name).equalTo(col("b." + name)));
    }
    schema = columns;
    isMatch = matches;
  }

  /** Each pair of these rows once, with the later row on the left. */
  Records among(JavaRDD<long[]> chosen) {
    return among(side(chosen, 0));
  }

  /** The pairs of rows whose labels differ, as for {@link #betweenLabels}. */
  Records amongLabels(JavaRDD<long[]> chosen) {
    return among(side(chosen, 1));
  }

  private Records among(Dataset<Row> both) {
    return join(both, both, isMatch.and(RIGHT.lt(LEFT)));
  }

  /** Each pair of a row of one set and a row of the other. */
  Records between(JavaRDD<long[]> left, JavaRDD<long[]> right) {
    return join(side(left, 0), side(right, 0), isMatch);
  }

  /** Each left row's nearest right row. */
  Records nearest(JavaRDD<long[]> left, JavaRDD<long[]> right) {
    return join(side(left, 0), side(right, 0), isNearest());
  }

  /** Each left row's nearest among the right rows that are earlier. */
  Records nearestEarlier(JavaRDD<long[]> left, JavaRDD<long[]> right) {
    return join(side(left, 0), side(right, 0), isNearest().and(RIGHT.lt(LEFT)));
  }

  /**
   * Like {@link #between}, but a row stands for a label, the second field of its record, and a pair
   * has the two labels. Only rows whose labels agree in all but so many low bits are compared.
   */
  Records betweenLabels(JavaRDD<long[]> left, JavaRDD<long[]> right, int freeBits) {
    return join(
        side(left, 1),
        side(right, 1),
        freeBits == Long.SIZE
            ? isMatch
            : isMatch.and(shiftright(LEFT, freeBits).equalTo(shiftright(RIGHT, freeBits))));
  }

  private Column isNearest() {
    return call_function(NearestCondition.NAME, score, lit(1), lit(rule.recall())).and(isMatch);
  }

  @SuppressWarnings("unchecked")
  private Dataset<Row> side(JavaRDD<long[]> chosen, int label) {
    RDD<?> selected = rows.select(chosen, label, values).rdd();
    return Columns.query((RDD<InternalRow>) selected, schema, session);
  }

  private Records join(Dataset<Row> left, Dataset<Row> right, Column condition) {
    Column cost = (rule.isSimilarity() ? score.multiply(-1) : score).cast(DataTypes.DoubleType);
    Dataset<Row> pairs = left.as("a").join(right.as("b"), condition).select(LEFT, RIGHT, cost);
    if (!LateRegistration.hasExtension(session)) {
      // Our two rules, before and after Spark's optimizer.
      LogicalPlan optimized =
          Columns.rewritten(pairs, JoinByRank::rewrite).queryExecution().optimizedPlan();
      pairs = Columns.query(SearchJoins.rewrite(optimized), session);
    }
    QueryExecution query = pairs.queryExecution();
    Records stored =
        Records.byKey(
            query
                .toRdd()
                .toJavaRDD()
                .map(
                    row ->
                        new long[] {
                          row.getLong(0), row.getLong(1), Double.doubleToLongBits(row.getDouble(2))
                        }),
            WIDTH,
            rows.tasks);
    metrics.searches.add(1);
    metrics.found.add(stored.count());
    for (SparkPlan node :
        Scala.list(query.executedPlan().collect(Scala.<SparkPlan, SparkPlan>total(each -> each)))) {
      Scala.optional(node.metrics().get("pairs"))
          .ifPresent(metric -> metrics.scored.add(metric.value()));
    }
    return stored;
  }
}
