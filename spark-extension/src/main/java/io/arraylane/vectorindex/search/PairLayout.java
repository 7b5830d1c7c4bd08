package io.arraylane.vectorindex.search;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.plan.ScoreOfPair;
import io.arraylane.plan.Search;
import io.arraylane.search.Ranking;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.table.Records;
import java.io.Serializable;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Seq;

/**
 * An index search's expressions, bound to one row that has a left row (its id first), then a right
 * row, and then the score.
 *
 * <p>A pair is stored as the columns named below. Its output row has NULL for the rank, which only
 * the last stage knows.
 *
 * @param guards the conditions that must hold before the score is computed
 * @param rankColumn the place of the rank in the output, or -1
 */
record PairLayout(
    Search search,
    int leftColumns,
    int rightColumns,
    Expression leftVector,
    int positionColumn,
    Expression guards,
    Expression score,
    Expression conditions,
    Expression value,
    List<Expression> output,
    int rankColumn)
    implements Serializable {
  /** Smaller for a better pair. */
  static final int ORDER = 1;

  /** The right row's, or -1 for a left row alone. */
  static final int ADDRESS = 2;

  /** 1 if the pair counts towards the matches that its left row needs. */
  static final int COUNTS = 3;

  static final int OUTPUT = 4;
  static final int COLUMNS = 5;

  /** Where a column of the output comes from. */
  enum Source {
    SIDE,
    SCORE,
    RANK
  }

  static PairLayout of(ArraylaneIndexSearchExec plan, List<Attribute> left, Attribute score) {
    List<Attribute> right = Trees.output(plan.right);
    // Any of them is NULL for a left row alone.
    Seq<Attribute> all =
        Scala.seq(
            Stream.of(left, right, List.of(score))
                .flatMap(List::stream)
                .map(column -> column.withNullability(true))
                .toList());
    UnaryOperator<Expression> bound = each -> Trees.bind(withScore(each, score), all);
    List<Expression> conditions = plan.query.conditions();
    int guards =
        (int)
            conditions.stream().takeWhile(each -> !Trees.contains(each, ScoreOfPair.class)).count();
    return new PairLayout(
        plan.query.search,
        left.size(),
        right.size(),
        bound.apply(plan.query.leftInput().vector()),
        right.stream().map(Attribute::exprId).toList().indexOf(plan.position.exprId()),
        bound.apply(and(conditions.subList(0, guards))),
        bound.apply(
            plan.query
                .search
                .score()
                .over(plan.query.leftInput().vector(), plan.query.rightInput().vector())),
        bound.apply(and(conditions.subList(guards, conditions.size()))),
        bound.apply(Casts.of(plan.query.value(), DataTypes.DoubleType)),
        outputOf(plan, score).stream().map(bound).toList(),
        plan.sources.indexOf(Source.RANK));
  }

  static Expression withScore(Expression expression, Attribute score) {
    return Trees.up(expression, node -> node instanceof ScoreOfPair ? score : node);
  }

  static List<Expression> outputOf(ArraylaneIndexSearchExec plan, Attribute score) {
    List<Attribute> columns = Trees.output(plan);
    return IntStream.range(0, columns.size())
        .<Expression>mapToObj(
            at ->
                switch (plan.sources.get(at)) {
                  case SIDE -> columns.get(at);
                  case SCORE -> score;
                  case RANK -> new Literal(null, DataTypes.IntegerType);
                })
        .toList();
  }

  private static Expression and(List<Expression> conditions) {
    return conditions.stream().reduce(And::new).orElse(Literal.TrueLiteral());
  }

  /** For one task. */
  Evaluator evaluator() {
    return new Evaluator(this);
  }

  /** Scores pairs with the query's own expressions, and so exactly as any other plan would. */
  static final class Evaluator {
    private final Ranking ranking;
    private final BasePredicate guards;
    private final UnsafeProjection score;
    private final BasePredicate conditions;
    private final UnsafeProjection value;
    private final UnsafeProjection output;
    private final InternalRow noRight;
    private final JoinedRow sides = new JoinedRow();
    private final JoinedRow all = new JoinedRow();
    private final Records records = new Records(COLUMNS);

    private Evaluator(PairLayout layout) {
      ranking = layout.search.ranking();
      guards = org.apache.spark.sql.catalyst.expressions.Predicate.create(layout.guards);
      score = UnsafeProjection.create(layout.score);
      conditions = org.apache.spark.sql.catalyst.expressions.Predicate.create(layout.conditions);
      value = UnsafeProjection.create(layout.value);
      output = UnsafeProjection.create(Scala.seq(layout.output));
      noRight = new GenericInternalRow(layout.rightColumns + 1);
    }

    /** Null if the two are no match. */
    Records pair(InternalRow left, InternalRow right, long address, boolean counts) {
      if (!guards.eval(sides.apply(left, right))) {
        return null;
      }
      all.apply(sides, score.apply(sides));
      UnsafeRow ranked = conditions.eval(all) ? value.apply(all) : null;
      return ranked == null || ranked.isNullAt(0)
          ? null
          : records
              .start(left.getLong(StoredRows.ID))
              .add(ranking.position(ranked.getDouble(0)))
              .add(address)
              .add(counts ? 1 : 0)
              .add(output.apply(all));
    }

    /** What an outer join gives if the row has no match. It sorts after every pair. */
    Records alone(InternalRow left) {
      return records
          .start(left.getLong(StoredRows.ID))
          .add(Long.MAX_VALUE)
          .add(-1)
          .add(0)
          .add(output.apply(sides.apply(left, noRight)));
    }
  }
}
