package io.arraylane.call;

import io.arraylane.analysis.registry.ClientCall;
import io.arraylane.analysis.registry.TableArguments;
import io.arraylane.analysis.registry.TableFunction;
import io.arraylane.function.join.NearestCondition;
import io.arraylane.interop.Columns;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.optimizer.Exclusions;
import io.arraylane.plan.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.UnresolvedNamedLambdaVariable;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinWith$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Seq;

/**
 * {@code nearest_join(TABLE(q), TABLE(items), 10, 'cosine', vector => 'v')}: a join on {@code
 * nearest_by}, with names for the right columns that cannot clash.
 *
 * <p>Spark first resolves a join with the user's own expressions, which also tells the sides of a
 * self-join apart. Everything else is added afterwards, and finds its columns by their position.
 */
final class NearestJoinFunction {
  static final TableFunction DEFINITION =
      new TableFunction(
          "nearest_join",
          List.of(
              "left",
              "right",
              "k",
              "by",
              "how",
              "on",
              "where",
              "score",
              "rank",
              "recall",
              "vector",
              "exclude",
              "per",
              "distinct_by"),
          4,
          "Returns each left row beside its k nearest right rows.",
          arguments -> new NearestJoinFunction(arguments).plan());

  private final TableArguments arguments;
  private final LogicalPlan left;
  private final LogicalPlan right;
  private final int k;
  private final boolean isOuter;
  private final List<String> rightNames;
  private final List<Expression> conditions = new ArrayList<>();
  private final List<Expression> leftKeys;
  private final List<Expression> rightKeys;
  // Null, as are the vectors, if the score is an expression.
  private String metric;
  private Expression leftVector;
  private Expression rightVector;

  private NearestJoinFunction(TableArguments arguments) {
    this.arguments = arguments;
    left = arguments.table("left");
    right = arguments.table("right");
    k = Terms.count(arguments, 0);
    isOuter = readHow();
    rightNames = Terms.suffixed(Terms.names(left), Terms.names(right));
    readScore();
    boolean hasKeys = arguments.isText("on");
    leftKeys = hasKeys ? arguments.columns("on", left) : List.of();
    rightKeys = hasKeys ? arguments.columns("on", right) : List.of();
    if (!hasKeys) {
      conditions.addAll(arguments.expressions("on"));
    }
    conditions.addAll(arguments.expressions("where"));
  }

  private boolean readHow() {
    String how = arguments.text("how", "inner");
    String kind = how.toLowerCase(Locale.ROOT).replace("_", "");
    arguments.require(
        List.of("inner", "cross", "left", "leftouter").contains(kind),
        "how must be 'inner' or 'left', but is '%s'",
        how);
    return kind.startsWith("left");
  }

  private void readScore() {
    String text = arguments.isText("by") ? arguments.text("by", "") : "";
    List<String> vectors = arguments.texts("vector");
    if (Terms.isMetric(text)) {
      arguments.require(
          vectors.size() == 1 || vectors.size() == 2,
          "a metric needs vector: the name of the vectors' column, or the left's name and the right's");
      metric = text;
      leftVector = arguments.vector(vectors.get(0), left);
      rightVector = arguments.vector(vectors.get(vectors.size() - 1), right);
      return;
    }
    arguments.require(
        !arguments.isText("by") || text.contains("("),
        "by must be a score or one of %s, but is '%s'",
        Terms.metrics(),
        text);
    arguments.require(
        vectors.isEmpty(), "vector goes with a metric's name in by, not with a score");
    conditions.add(Terms.nearestBy(arguments.expressions("by").get(0), k, arguments.recall()));
  }

  private LogicalPlan plan() {
    // The other columns keep their names until after the join, so that right.id still finds one.
    boolean renamesAll = conditions.stream().anyMatch(this::mentionsSuffix);
    List<Expression> renamedFirst = new ArrayList<>(rightKeys);
    if (metric != null) {
      renamedFirst.add(rightVector);
    }
    LogicalPlan renamed =
        Trees.mapColumns(
            right,
            (at, column) ->
                renamesAll
                        || renamedFirst.stream()
                            .anyMatch(each -> each.references().contains(column))
                    ? named(column, rightNames.get(at))
                    : column);
    return ClientCall.afterResolving(
        Terms.join(left, Columns.markedAsDataset(renamed), isOuter, conditions),
        resolved -> complete((Join) resolved.find(node -> node instanceof Join).get()));
  }

  private boolean mentionsSuffix(Expression root) {
    return Trees.any(
        root,
        node -> {
          if (node instanceof SubqueryExpression subquery) {
            return subquery.plan().exists(part -> part.expressions().exists(this::mentionsSuffix));
          }
          Seq<String> parts =
              node instanceof UnresolvedAttribute name
                  ? name.nameParts()
                  : node instanceof UnresolvedNamedLambdaVariable name
                      ? name.nameParts()
                      : Scala.seqOf();
          return parts.exists(
              part -> Terms.isAmong(part, rightNames) && !Terms.isAmong(part, Terms.names(right)));
        });
  }

  private LogicalPlan complete(Join resolved) {
    // As Dataset.join does, this reads left.id == right.id of two views of one table as meant.
    Join join =
        SQLConf.get().dataFrameSelfJoinAutoResolveAmbiguity()
                && left.outputSet().intersect(right.outputSet()).nonEmpty()
            ? JoinWith$.MODULE$.resolveSelfJoinCondition(SQLConf.get().resolver(), resolved)
            : resolved;
    UnaryOperator<Expression> ofLeft = value -> moved(value, left, join.left());
    UnaryOperator<Expression> ofRight = value -> moved(value, right, join.right());
    List<Expression> all = new ArrayList<>(Scala.optional(join.condition()).stream().toList());
    Expression score;
    if (metric == null) {
      score =
          ((NearestCondition) all.get(0).find(node -> node instanceof NearestCondition).get())
              .child(0);
    } else {
      score = Terms.score(metric, ofLeft.apply(leftVector), ofRight.apply(rightVector));
      all.add(0, Terms.nearestBy(score, k, arguments.recall()));
    }
    for (int key = 0; key < leftKeys.size(); key++) {
      all.add(Terms.call("=", ofLeft.apply(leftKeys.get(key)), ofRight.apply(rightKeys.get(key))));
    }

    LogicalPlan candidates = join.right();
    if (isOuter && metric == null && arguments.has("score")) {
      // An expression may make a score of the NULLs beside an unmatched row.
      Alias matched = Trees.alias(Trees.literal(true), "matched");
      candidates = Terms.extend(candidates, List.of(matched));
      score = Terms.call("when", matched.toAttribute(), score);
    }
    List<Expression> columns = sideColumns(join);
    List<String> taken = new ArrayList<>(Terms.names(left));
    taken.addAll(rightNames);
    if (arguments.has("score")) {
      String name = Terms.newName(arguments, "score", arguments.text("score", ""), taken);
      taken.add(name);
      columns.add(Trees.alias(score, name));
    }
    LogicalPlan pairs = excluding(Terms.join(join.left(), candidates, isOuter, all));
    return Terms.searched(ranked(pairs, columns, taken, ofRight));
  }

  /** The columns of the pairs, with {@code per}, {@code distinct_by} and {@code rank} applied. */
  private LogicalPlan ranked(
      LogicalPlan pairs,
      List<Expression> columns,
      List<String> taken,
      UnaryOperator<Expression> ofRight) {
    List<Expression> groups = new ArrayList<>(arguments.columns("per", right));
    int perCount = groups.size();
    groups.addAll(arguments.columns("distinct_by", right));
    boolean hasRank = arguments.has("rank");
    if (!hasRank && groups.isEmpty()) {
      return Terms.select(pairs, columns);
    }
    for (Expression group : groups) {
      arguments.require(
          RowOrdering.isOrderable(group.dataType()) && Keys.canNormalize(group.dataType()),
          "matches cannot be grouped by %s, which is of the type %s",
          group.sql(),
          group.dataType().simpleString());
    }
    Alias rank =
        Trees.alias(
            new MatchRank(groups.stream().map(ofRight).toList(), perCount, isOuter, hasRank),
            hasRank
                ? Terms.newName(arguments, "rank", arguments.text("rank", ""), taken)
                : "__match_rank");
    LogicalPlan ranked =
        Terms.select(pairs, Stream.concat(columns.stream(), Stream.of(rank)).toList());
    return hasRank
        ? ranked
        : ClientCall.afterResolving(
            ranked,
            resolved -> Terms.select(resolved, Trees.output(resolved).subList(0, columns.size())));
  }

  /** The join, without the pairs that {@code exclude} lists. */
  private LogicalPlan excluding(Join join) {
    if (!arguments.has("exclude")) {
      return join;
    }
    LogicalPlan pairs = arguments.table("exclude");
    List<String> names = Stream.concat(Terms.names(left).stream(), rightNames.stream()).toList();
    int leftCount = left.output().size();
    List<Attribute> values = new ArrayList<>();
    for (String name : Terms.names(pairs)) {
      int[] found =
          IntStream.range(0, names.size())
              .filter(at -> (Boolean) SQLConf.get().resolver().apply(names.get(at), name))
              .toArray();
      arguments.require(
          found.length == 1,
          "each column of exclude must name one of %s, but it has %s; select only those that identify a pair",
          names,
          name);
      values.add(
          found[0] < leftCount
              ? join.left().output().apply(found[0])
              : join.right().output().apply(found[0] - leftCount));
    }
    arguments.require(
        values.stream().map(join.left().outputSet()::contains).distinct().count() == 2,
        "exclude needs a column of the left side %s and one of the right %s, but has %s",
        Terms.names(left),
        rightNames,
        Terms.names(pairs));
    return ClientCall.afterResolving(
        join, resolved -> Exclusions.exclude((Join) resolved, pairs, values));
  }

  /** The columns of both sides, with each key once. */
  private List<Expression> sideColumns(Join join) {
    List<Expression> columns =
        new ArrayList<>(Trees.output(join.left()).subList(0, left.output().size()));
    for (int at = 0; at < rightNames.size(); at++) {
      Attribute column = join.right().output().apply(at);
      if (rightKeys.stream().noneMatch(right.output().apply(at)::semanticEquals)) {
        Attribute matched = column.withNullability(isOuter || column.nullable());
        columns.add(metric == null ? matched : named(matched, rightNames.get(at)));
      }
    }
    return columns;
  }

  private static Expression named(Attribute column, String name) {
    return column.name().equals(name) ? column : Trees.alias(column, name);
  }

  /** An expression of one plan's columns, over the columns in the same places of another. */
  private static Expression moved(Expression value, LogicalPlan from, LogicalPlan to) {
    return Trees.up(
        Trees.bind(value, from.output()),
        node -> node instanceof BoundReference column ? to.output().apply(column.ordinal()) : node);
  }
}
