package io.arraylane.call;

import io.arraylane.analysis.registry.ClientCall;
import io.arraylane.analysis.registry.TableArguments;
import io.arraylane.analysis.registry.TableFunction;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.DuplicateInput;
import io.arraylane.plan.DuplicateRule;
import io.arraylane.plan.DuplicateRule.Result;
import io.arraylane.plan.FindDuplicates;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * {@code deduplicate(TABLE(t), 'v', similarity => 0.95, order_by => 'id')}, {@code duplicates} and
 * {@code duplicate_groups}.
 *
 * <p>The rows of {@code against} are all kept and all earlier, so a plain nearest join settles
 * which rows they remove. That join reads the corpus once, and can use its index. {@link
 * FindDuplicates} then settles the rest.
 */
final class DuplicateFunctions {
  private static final List<String> PARAMETERS =
      List.of("df", "vector", "similarity", "distance", "order_by", "on", "recall", "against");

  static final TableFunction DEDUPLICATE =
      new TableFunction(
          "deduplicate",
          PARAMETERS,
          2,
          "Goes through the rows in order, and drops each that is within the threshold of a row that was kept.",
          arguments -> new DuplicateFunctions(arguments, Result.KEPT).plan());
  static final TableFunction DUPLICATES =
      new TableFunction(
          "duplicates",
          PARAMETERS,
          2,
          "Returns the rows that deduplicate drops, each beside the nearest earlier row that is kept.",
          arguments -> new DuplicateFunctions(arguments, Result.REMOVED).plan());
  static final TableFunction GROUPS =
      new TableFunction(
          "duplicate_groups",
          List.of("df", "vector", "id", "similarity", "distance", "on", "recall", "group"),
          2,
          "Adds to each row its group: the least id among the rows that a chain of duplicates connects it with.",
          arguments -> new DuplicateFunctions(arguments, Result.GROUPED).plan());

  private final TableArguments arguments;
  private final LogicalPlan table;
  private final List<Attribute> columns;
  private final DuplicateRule rule;
  private final Expression vector;
  private final List<Expression> keys;
  private final List<SortOrder> order;

  // Of the nearest row of the corpus within the threshold, and NULL where there is none.
  private Attribute corpusVector;
  private final List<Attribute> corpusColumns = new ArrayList<>();

  private DuplicateFunctions(TableArguments arguments, Result result) {
    this.arguments = arguments;
    table = arguments.table("df");
    arguments.require(
        !table.isStreaming(),
        "df cannot be a stream, as a later row may come earlier in the order. In foreachBatch, call deduplicate on each batch, with the rows kept so far as against");
    columns = Trees.output(table);
    vector = arguments.vector(arguments.text("vector", ""), table);
    keys = arguments.columns("on", table);
    rule = new DuplicateRule(result, arguments.has("similarity"), threshold(), arguments.recall());
    order =
        result == Result.GROUPED
            ? List.of(
                Trees.sortKey(
                    arguments.column("id", arguments.text("id", "id"), table), true, false))
            : arguments.order("order_by", table);
    arguments.require(!order.isEmpty(), "order_by must say which row is earlier, such as 'id'");
  }

  private double threshold() {
    arguments.require(
        arguments.has("similarity") != arguments.has("distance"),
        "pass one of similarity (a cosine, such as 0.95) and distance (Euclidean)");
    if (arguments.has("similarity")) {
      double least = arguments.number("similarity");
      arguments.require(
          Math.abs(least) <= 1, "similarity must be a cosine, from -1 to 1, but is %s", least);
      return least;
    }
    double greatest = arguments.number("distance");
    arguments.require(
        greatest >= 0 && Double.isFinite(greatest),
        "distance must be finite and at least 0, but is %s",
        greatest);
    return greatest;
  }

  private LogicalPlan plan() {
    // The order is resolved over the table alone, whose names the corpus may have too.
    List<Expression> computed = new ArrayList<>(List.of(vector));
    computed.addAll(keys);
    order.forEach(key -> computed.add(key.child()));
    if (rule.result() != Result.GROUPED) {
      computed.add(Terms.rowHash(columns));
    }
    List<Alias> added =
        computed.stream()
            .filter(value -> !columns.contains(value))
            .map(value -> Trees.alias(value, "key"))
            .toList();
    return ClientCall.afterResolving(
        Terms.extend(table, added),
        resolved -> {
          Iterator<Attribute> next = Trees.output(resolved).listIterator(columns.size());
          return plan(
              resolved,
              computed.stream()
                  .map(value -> columns.contains(value) ? value : next.next())
                  .toList());
        });
  }

  /**
   * The parts are columns of the input: the vector, the keys, the sort keys, and perhaps a hash.
   */
  private LogicalPlan plan(LogicalPlan input, List<Expression> parts) {
    Expression ownVector = parts.get(0);
    List<Expression> ownKeys = parts.subList(1, 1 + keys.size());
    List<SortOrder> sorted = new ArrayList<>();
    for (Expression part : parts.subList(1 + keys.size(), parts.size())) {
      arguments.require(
          RowOrdering.isOrderable(part.dataType()),
          "rows cannot be ordered by a value of the type %s",
          part.dataType().simpleString());
      SortOrder key =
          sorted.size() < order.size() ? order.get(sorted.size()) : Trees.sortKey(part, true, true);
      sorted.add((SortOrder) Trees.mapChildren(key, value -> part));
    }

    Expression isRemoved = Trees.literal(false);
    LogicalPlan rows = input;
    if (arguments.has("against")) {
      rows = withNearestOfCorpus(input, ownVector, ownKeys);
      if (rule.result() == Result.KEPT) {
        rows = Terms.select(new Filter(new IsNull(corpusVector), rows), Trees.output(input));
      } else {
        isRemoved = new IsNotNull(corpusVector);
      }
    }
    Expression matchesItself =
        ownKeys.stream()
            .map(key -> Terms.call("=", key, key))
            .reduce(within(score(ownVector, ownVector)), And::new);
    Expression removal = isRemoved;
    return ClientCall.afterResolving(
        Terms.searched(Terms.extend(rows, List.of(Trees.alias(matchesItself, "matches_itself")))),
        child ->
            result(
                new DuplicateInput(ownVector, child.output().last(), removal, ownKeys, sorted),
                child));
  }

  private LogicalPlan withNearestOfCorpus(
      LogicalPlan input, Expression ownVector, List<Expression> ownKeys) {
    LogicalPlan corpus = arguments.table("against");
    arguments.require(!corpus.isStreaming(), "against cannot be a stream");
    List<Alias> read = new ArrayList<>();
    read.add(Trees.alias(arguments.vector(arguments.text("vector", ""), corpus), "corpus_vector"));
    corpusVector = read.get(0).toAttribute().withNullability(true);
    Expression score = score(ownVector, corpusVector);
    List<Expression> conditions =
        new ArrayList<>(List.of(Terms.nearestBy(score, 1, rule.recall()), within(score)));
    List<Expression> corpusKeys = arguments.columns("on", corpus);
    for (int at = 0; at < ownKeys.size(); at++) {
      Alias key = Trees.alias(corpusKeys.get(at), "corpus_key");
      read.add(key);
      conditions.add(Terms.call("=", ownKeys.get(at), key.toAttribute()));
    }
    if (rule.result() == Result.REMOVED) {
      for (Attribute column : shownOfSurvivor()) {
        Expression namesake =
            TableArguments.exactly(column.name(), corpus)
                .orElse(new Literal(null, column.dataType()));
        Alias value = Trees.alias(namesake, "corpus_column");
        read.add(value);
        corpusColumns.add(value.toAttribute().withNullability(true));
      }
    }
    return Terms.join(input, Terms.select(corpus, read), true, conditions);
  }

  private LogicalPlan result(DuplicateInput input, LogicalPlan child) {
    List<Expression> selected = new ArrayList<>(columns);
    return switch (rule.result()) {
      case KEPT -> find(input, columns, List.of(), child);
      case REMOVED -> besideSurvivors(input, child);
      case GROUPED -> {
        FindDuplicates found =
            find(input, columns, List.of((Attribute) input.order().get(0).child()), child);
        String name =
            Terms.newName(arguments, "group", arguments.text("group", "group"), Terms.names(table));
        selected.add(Trees.alias(found.ofPartner.head(), name));
        yield Terms.select(found, selected);
      }
    };
  }

  private LogicalPlan besideSurvivors(DuplicateInput input, LogicalPlan child) {
    List<Attribute> shown = shownOfSurvivor();
    List<Attribute> own = new ArrayList<>(columns);
    List<Attribute> taken = new ArrayList<>(shown);
    if (corpusVector != null) {
      Stream.concat(Stream.of((Attribute) input.vector(), corpusVector), corpusColumns.stream())
          .filter(column -> !columns.contains(column))
          .forEach(own::add);
      taken.add((Attribute) input.vector());
    }
    FindDuplicates found = find(input, own, taken, child);
    List<String> names = Terms.suffixed(Terms.names(table), Terms.names(table));
    List<Expression> selected = new ArrayList<>(columns);
    for (int at = 0; at < shown.size(); at++) {
      Expression value = found.ofPartner.apply(at);
      if (corpusVector != null) {
        // The corpus wins a tie, since its rows are the earlier ones.
        Expression corpusIsNearer =
            Terms.call(
                "coalesce",
                Terms.call(
                    rule.atLeastAsNear(),
                    score(input.vector(), corpusVector),
                    score(input.vector(), found.ofPartner.last())),
                new IsNotNull(corpusVector));
        value = Terms.call("if", corpusIsNearer, corpusColumns.get(at), value);
      }
      selected.add(Trees.alias(value, names.get(columns.indexOf(shown.get(at)))));
    }
    return Terms.select(found, selected);
  }

  /** The keys are equal in both rows, so they are not repeated. */
  private List<Attribute> shownOfSurvivor() {
    return columns.stream()
        .filter(column -> keys.stream().noneMatch(column::semanticEquals))
        .toList();
  }

  private FindDuplicates find(
      DuplicateInput input, List<Attribute> own, List<Attribute> taken, LogicalPlan child) {
    List<Attribute> ofPartner =
        taken.stream()
            .map(
                column ->
                    column.newInstance().withNullability(column.nullable() || corpusVector != null))
            .toList();
    return new FindDuplicates(
        rule, input, Scala.seq(own), Scala.seq(taken), Scala.seq(ofPartner), child);
  }

  private Expression score(Expression one, Expression other) {
    return Terms.call(rule.function(), one, other);
  }

  private Expression within(Expression score) {
    return Terms.call(rule.atLeastAsNear(), score, Trees.literal(rule.threshold()));
  }
}
