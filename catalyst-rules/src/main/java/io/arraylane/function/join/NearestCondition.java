package io.arraylane.function.join;

import io.arraylane.function.FunctionDefinition;
import io.arraylane.interop.Errors;
import io.arraylane.interop.PlaceholderNode;
import io.arraylane.interop.Trees;
import io.arraylane.search.Ranking;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;

/**
 * {@code JOIN r ON nearest_by(array_distance(l.v, r.v), 10)}: marks a join as a search for each
 * left row's k nearest. It is an ordinary call, so every client and every Spark 4 can send it.
 */
public final class NearestCondition extends PlaceholderNode {
  private static final long serialVersionUID = 1L;

  public static final String NAME = "nearest_by";

  public static final FunctionDefinition DEFINITION =
      new FunctionDefinition(
          NAME,
          2,
          3,
          "_FUNC_(score, k[, recall]) - As the condition of an inner or left join, keeps the k nearest right rows"
              + " of each left row. The score is a distance or similarity of a vector from each side,"
              + " or a number that rises or falls with one. With a recall, it finds that share of them.",
          "SELECT b FROM VALUES (array(1)) l(a) JOIN VALUES (array(2)), (array(9)) r(b) ON _FUNC_(array_distance(a, b), 1)",
          "[2]",
          NearestCondition::build);

  private final int k;

  private NearestCondition(Expression score, int k) {
    super(List.of(score), k);
    this.k = k;
  }

  private static Expression build(List<Expression> arguments) {
    Expression count = arguments.get(1);
    long k =
        count.foldable()
                && count.dataType() instanceof IntegralType
                && count.eval(null) instanceof Number number
            ? number.longValue()
            : 0;
    if (k < 1 || k > Ranking.MAX_K) {
      throw Errors.atAnalysis(NAME, "k must be a constant integer from 1 to " + Ranking.MAX_K);
    }
    Expression score = arguments.get(0);
    if (!Trees.any(ScoreExpressions.expanded(score), PairScore::isScore)) {
      throw Errors.atAnalysis(
          NAME, "the score must call a distance or similarity function, but is " + score.sql());
    }
    Expression nearest = new NearestCondition(score, (int) k);
    return arguments.size() == 2
        ? nearest
        : new And(nearest, Recall.of(NAME, score, arguments.get(2)));
  }

  public int k() {
    return k;
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new NearestCondition(replacements.get(0), k);
  }

  @Override
  public String prettyName() {
    return NAME;
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public Object eval(InternalRow row) {
    throw Errors.atRuntime(
        NAME
            + ": it must be the condition of a join, in a session with spark.sql.extensions=io.arraylane.ArraylaneExtensions");
  }
}
