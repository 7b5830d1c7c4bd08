package io.arraylane.vectorindex.search;

import io.arraylane.function.metric.Bound;
import io.arraylane.index.ProbeLimits;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.NearestJoin;
import io.arraylane.search.Goal;
import io.arraylane.search.Ranking;
import io.arraylane.type.Relabel;
import io.arraylane.vectorindex.format.IndexCatalog;
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.RecentListings;
import io.arraylane.vectorindex.table.IndexableTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.PythonUDF;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.planning.PhysicalOperation;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a join with a recall the index of its right table, or else notes why it has not. It runs
 * before scans are pruned, while a relation can still be asked for its rows' positions.
 */
public final class UseVectorIndex {
  private static final Logger LOG = LoggerFactory.getLogger(UseVectorIndex.class);
  private static final TreeNodeTag<String> NOT_USED = new TreeNodeTag<>("arraylane.indexNotUsed");

  /** An index of fewer rows would save less than its jobs cost. */
  private static final int LEAST_ROWS = 1000;

  private static final int LEAST_ROWS_PER_MATCH = 16;

  private final NearestJoin join;
  private final SparkSession session;
  private final List<String> reasons = new ArrayList<>();

  // The right side as columns and filters over whatever lies below those.
  private final List<Expression> columns;
  private final List<Expression> filters;
  private final LogicalPlan source;

  private UseVectorIndex(NearestJoin join, SparkSession session) {
    this.join = join;
    this.session = session;
    var scan = PhysicalOperation.unapply(join.right).get();
    columns = Trees.expressions(scan._1());
    filters = Scala.list(scan._2());
    source = scan._3();
  }

  public static LogicalPlan rewrite(LogicalPlan plan, SparkSession session) {
    return plan.transformUp(
        Scala.total(
            node ->
                node instanceof NearestJoin join
                    ? new UseVectorIndex(join, session).choose()
                    : node));
  }

  /** Present if a table on the join's right side has an index. */
  public static Optional<String> whyNotUsed(NearestJoin join) {
    return Scala.optional(join.getTagValue(NOT_USED));
  }

  private LogicalPlan choose() {
    for (LogicalPlan leaf : Scala.list(source.collectLeaves())) {
      Optional<LogicalPlan> indexed = IndexableTable.of(leaf, session).flatMap(this::through);
      if (indexed.isPresent()) {
        return indexed.get();
      }
    }
    if (!reasons.isEmpty()) {
      join.setTagValue(NOT_USED, String.join("; ", reasons));
    }
    return join;
  }

  private Optional<LogicalPlan> through(IndexableTable table) {
    IndexFolder folder = table.folder();
    if (join.search.recall() >= 1) {
      // A recall is worth advising only if nothing else rules the index out.
      RecentListings.names(folder)
          .forEach(
              name ->
                  reasons.add(
                      name
                          + ", as "
                          + inTheSearch()
                              .or(() -> inTheScan(table))
                              .orElse("the search is exact; give it a recall")));
      return Optional.empty();
    }
    IndexCatalog catalog;
    try {
      catalog = new IndexCatalog(folder);
    } catch (IOException | RuntimeException e) {
      LOG.warn(
          "Arraylane searches without an index, as it cannot list {}: {}", folder, e.toString());
      return Optional.empty();
    }
    for (String name : catalog.names()) {
      Optional<String> reason = inTheSearch().or(() -> inTheScan(table));
      if (reason.isEmpty()) {
        IndexCatalog.Found found = catalog.find(name);
        if (found instanceof IndexCatalog.Unusable unusable) {
          LOG.warn("The vector index {} in {} is not used, as {}", name, folder, unusable.reason());
          reason = Optional.of(unusable.reason());
        } else {
          Manifest manifest = ((IndexCatalog.Usable) found).manifest();
          reason = inTheIndex(table, manifest);
          if (reason.isEmpty()) {
            return Optional.of(search(table, folder, manifest));
          }
        }
      }
      reasons.add("%s, as %s".formatted(name, reason.get()));
    }
    return Optional.empty();
  }

  private Optional<String> inTheSearch() {
    Goal goal = join.search.goal();
    Ranking ranking = goal.ranking();
    boolean hasBound = Double.isFinite(goal.worstScore());
    String reason = null;
    if (!join.rightInput.keys().isEmpty()) {
      reason = "the join has keys, and meets only the rows that share them; filter by a constant";
    } else if (!join.rightInput.per().isEmpty() || !join.rightInput.distinctBy().isEmpty()) {
      reason = "the matches are chosen for each value of a column";
    } else if (goal.formula().hasTerms()) {
      reason = "the score is mixed with columns";
    } else if (goal.wantsLargeScores() != join.search.score().metric().isSimilarity()) {
      reason = "the search is for the farthest rows";
    } else if (ranking.keepsTies() || ranking.nulls() != Ranking.Nulls.DROPPED) {
      reason = "the ranking keeps ties or NULL scores; write nearest_by";
    } else if (ranking.k() > ProbeLimits.MAX_RANK || !(ranking.isLimited() || hasBound)) {
      reason = "a row may have more than %d matches".formatted(ProbeLimits.MAX_RANK);
    } else if (join.expressions().exists(each -> !isPlain(each, false))) {
      reason = "the join's condition has a subquery or is not deterministic";
    } else if (join.left.sameResult(join.right)) {
      reason = "a join of a table with itself is faster without it";
    }
    return Optional.ofNullable(reason);
  }

  @SuppressWarnings("ReferenceEquality")
  private Optional<String> inTheScan(IndexableTable table) {
    if (table.relation() != source
        || !Stream.concat(columns.stream(), filters.stream()).allMatch(e -> isPlain(e, true))) {
      return Optional.of(
          "the right side is not just the table under deterministic filters and projections");
    }
    return vectorColumn().isEmpty()
        ? Optional.of("the right vector is computed, and not a column of the table")
        : table.obstacle();
  }

  private Optional<String> inTheIndex(IndexableTable table, Manifest manifest) {
    Manifest.Subject subject = manifest.subject();
    int k = join.search.ranking().k();
    String reason = null;
    if (!subject.table().equals(table.id())) {
      reason = "it belongs to an earlier table in this folder";
    } else if (!table.columnId(vectorColumn().get()).equals(Optional.of(subject.column()))) {
      reason = "it is on another column, which was named " + subject.columnName();
    } else if (join.search.score().metric().bound().map(Bound::geometry).orElse(null)
        != subject.metric().geometry) {
      reason = "its metric is " + subject.metric();
    } else if (manifest.rows() < Math.max(LEAST_ROWS, LEAST_ROWS_PER_MATCH * k)) {
      reason = "its %d rows are searched faster directly".formatted(manifest.rows());
    }
    return Optional.ofNullable(reason);
  }

  /** Whether it stays within one operator, and gives the same value each time. */
  private static boolean isPlain(Expression expression, boolean mayHaveScalarSubqueries) {
    return expression.deterministic()
        && !Trees.any(
            expression,
            node ->
                node instanceof PythonUDF
                    || (node instanceof PlanExpression
                        && !(mayHaveScalarSubqueries && node instanceof ScalarSubquery)));
  }

  private Optional<Attribute> vectorColumn() {
    Expression vector = unwrapped(join.rightInput.vector());
    return columns.stream()
        .filter(column -> Trees.attribute(column).semanticEquals(vector))
        .map(column -> unwrapped(Trees.unaliased(column)))
        .filter(Attribute.class::isInstance)
        .map(Attribute.class::cast)
        .findFirst()
        .flatMap(found -> Trees.output(source).stream().filter(found::semanticEquals).findFirst());
  }

  /** Without what leaves the numbers as they are, but for rounding. */
  private static Expression unwrapped(Expression vector) {
    boolean isConversion =
        vector instanceof Cast cast
            && cast.child().dataType() instanceof ArrayType from
            && from.elementType() instanceof NumericType
            && cast.dataType() instanceof ArrayType to
            && List.of(DataTypes.FloatType, DataTypes.DoubleType, from.elementType())
                .contains(to.elementType());
    return isConversion || vector instanceof Relabel ? unwrapped(vector.children().head()) : vector;
  }

  private LogicalPlan search(IndexableTable table, IndexFolder folder, Manifest manifest) {
    Attribute vector = vectorColumn().get();
    IndexableTable.Positioned rows = table.withPositions(false);
    Alias ofRight = Trees.alias(rows.position(), "position");
    Alias alone = Trees.alias(rows.position(), "position");
    List<Expression> all = new ArrayList<>(columns);
    all.add(ofRight);
    // A filter that needs the vector would have the scan of positions read the whole table.
    List<Expression> cheap =
        filters.stream().filter(filter -> !filter.references().contains(vector)).toList();
    return new Project(
        Trees.named(Trees.output(join)),
        new IndexSearch(
            IndexQuery.of(new ChosenIndex(table, folder, manifest, vector, !cheap.isEmpty()), join),
            join.score,
            join.rank,
            Scala.seqOf(ofRight.toAttribute(), alone.toAttribute()),
            join.left,
            select(all, filters, rows.relation()),
            select(List.of(alone), cheap, rows.relation())));
  }

  private static LogicalPlan select(
      List<Expression> columns, List<Expression> filters, LogicalPlan relation) {
    return new Project(
        Trees.named(columns),
        filters.stream()
            .reduce(And::new)
            .<LogicalPlan>map(condition -> new Filter(condition, relation))
            .orElse(relation));
  }
}
