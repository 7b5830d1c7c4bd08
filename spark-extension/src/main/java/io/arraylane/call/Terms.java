package io.arraylane.call;

import io.arraylane.analysis.registry.ClientCall;
import io.arraylane.analysis.registry.LateRegistration;
import io.arraylane.analysis.registry.TableArguments;
import io.arraylane.function.join.NearestCondition;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.optimizer.JoinByRank;
import io.arraylane.search.Ranking;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.VariantType;

/** The pieces of which the table functions build their plans. Spark resolves them afterwards. */
final class Terms {
  private static final String SUFFIX = "_right";

  /** A metric's name in a call, and its SQL function. */
  private static final Map<String, String> METRICS =
      new TreeMap<>(
          Map.of(
              "cosine", "array_cosine_similarity",
              "l2", "array_distance",
              "inner_product", "array_inner_product",
              "l1", "array_l1_distance",
              "hamming", "array_hamming_distance",
              "jaccard", "array_jaccard_distance",
              "maxsim", "array_maxsim"));

  private Terms() {}

  static Expression call(String function, Expression... arguments) {
    return Singletons.unresolvedCall(function, Scala.seqOf(arguments));
  }

  static boolean isMetric(String name) {
    return METRICS.containsKey(name);
  }

  static boolean isSimilarity(String metric) {
    return List.of("cosine", "inner_product", "maxsim").contains(metric);
  }

  static Set<String> metrics() {
    return METRICS.keySet();
  }

  static Expression score(String metric, Expression one, Expression other) {
    return call(METRICS.get(metric), one, other);
  }

  /** The argument {@code k}. */
  static int count(TableArguments arguments, int otherwise) {
    long k = arguments.integer("k", otherwise);
    arguments.require(
        k >= 1 && k <= Ranking.MAX_K, "k must be from 1 to %d, but is %d", Ranking.MAX_K, k);
    return (int) k;
  }

  static Expression nearestBy(Expression score, int k, double recall) {
    return recall < 1
        ? call(NearestCondition.NAME, score, Trees.literal(k), Trees.literal(recall))
        : call(NearestCondition.NAME, score, Trees.literal(k));
  }

  static Join join(
      LogicalPlan left, LogicalPlan right, boolean isOuter, List<Expression> conditions) {
    return new Join(
        left,
        right,
        JoinType.apply(isOuter ? "left" : "inner"),
        Scala.option(conditions.stream().reduce(And::new)),
        JoinHint.NONE());
  }

  /**
   * A plan with {@code nearest_by}, such that it also runs in a session without the extension. A
   * bad join is refused now, and not when it is first run.
   */
  static LogicalPlan searched(LogicalPlan plan) {
    return ClientCall.afterResolving(
        plan,
        resolved -> {
          LogicalPlan planned = MatchRank.rewrite(JoinByRank.rewrite(resolved));
          return LateRegistration.hasExtension(SparkSession.active()) ? resolved : planned;
        });
  }

  static LogicalPlan select(LogicalPlan input, List<? extends Expression> columns) {
    return new Project(Trees.named(columns), input);
  }

  /** The input's columns, followed by these. */
  static LogicalPlan extend(LogicalPlan input, List<? extends Expression> columns) {
    return select(input, Stream.concat(Trees.output(input).stream(), columns.stream()).toList());
  }

  static List<String> names(LogicalPlan plan) {
    return Trees.output(plan).stream().map(Attribute::name).toList();
  }

  static boolean isAmong(String name, List<String> names) {
    return names.stream().anyMatch(name::equalsIgnoreCase);
  }

  /** The right names, with a suffix on each that has a namesake on the left. */
  static List<String> suffixed(List<String> left, List<String> right) {
    List<String> taken = new ArrayList<>(left);
    taken.addAll(right);
    List<String> names = new ArrayList<>();
    for (String name : right) {
      String unused = name;
      while (isAmong(name, left) && isAmong(unused, taken)) {
        unused += SUFFIX;
      }
      taken.add(unused);
      names.add(unused);
    }
    return names;
  }

  /** The name that the argument gives to a column which the call adds. */
  static String newName(
      TableArguments arguments, String parameter, String name, List<String> taken) {
    arguments.require(
        !name.isEmpty() && !isAmong(name, taken),
        "%s must name a new column, but is '%s', and the columns are %s",
        parameter,
        name,
        taken);
    return name;
  }

  /** A hash of the columns that Spark can hash. */
  static Expression rowHash(List<Attribute> columns) {
    Stream<Attribute> hashable =
        columns.stream()
            .filter(
                column ->
                    !column
                        .dataType()
                        .existsRecursively(
                            type -> type instanceof MapType || type instanceof VariantType));
    return call(
        "xxhash64",
        Stream.concat(Stream.of(Trees.literal(0)), hashable).toArray(Expression[]::new));
  }
}
