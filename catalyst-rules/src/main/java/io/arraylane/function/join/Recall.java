package io.arraylane.function.join;

import io.arraylane.config.Settings;
import io.arraylane.function.FunctionDefinition;
import io.arraylane.function.Verdict;
import io.arraylane.interop.Casts;
import io.arraylane.interop.Errors;
import io.arraylane.interop.ExpressionNode;
import io.arraylane.interop.Trees;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;

/**
 * A condition that is always true, and allows the join that has it to miss some pairs. If Spark
 * runs that join, the answer is exact, which meets any recall. Its children are the score's
 * columns. They are never read, but keep Spark from moving the condition out of the join.
 */
public final class Recall extends ExpressionNode {
  private static final long serialVersionUID = 1L;

  public static final FunctionDefinition APPROX_WITHIN =
      new FunctionDefinition(
          "approx_within",
          2,
          3,
          "_FUNC_(score, bound[, recall]) - Whether a distance is at most the bound, or a similarity"
              + " at least. The score may be a number that rises or falls with one."
              + " As the condition of a join, it finds at least that share of the pairs.",
          "SELECT b FROM VALUES (array(1)) l(a) JOIN VALUES (array(2)), (array(9)) r(b) ON _FUNC_(array_distance(a, b), 1.5)",
          "[2]",
          Recall::approxWithin);

  private final double share;

  public Recall(Expression score, double share) {
    this(columnsOf(score).distinct().toList(), share);
  }

  private Recall(List<Expression> columns, double share) {
    super(columns, share);
    this.share = share;
  }

  private static Stream<Expression> columnsOf(Expression node) {
    return node instanceof Attribute || node instanceof OuterReference
        ? Stream.of(node)
        : Trees.children(node).stream().flatMap(Recall::columnsOf);
  }

  /** With the share that the user gave the function. */
  static Recall of(String function, Expression score, Expression share) {
    Object value =
        share.foldable() && share.dataType() instanceof NumericType
            ? Casts.of(share, DataTypes.DoubleType).eval(null)
            : null;
    if (!(value instanceof Double recall && recall > 0 && recall <= 1)) {
      throw Errors.atAnalysis(
          function, "the recall must be a constant above 0 and at most 1, but is " + share.sql());
    }
    return new Recall(score, recall);
  }

  private static Expression approxWithin(List<Expression> arguments) {
    String name = APPROX_WITHIN.name();
    Expression score = arguments.get(0);
    List<Verdict<ScoredValue>> readings = ScoredValue.readings(ScoreExpressions.expanded(score));
    if (readings.isEmpty()) {
      throw Errors.atAnalysis(
          name, "the score must call a distance or similarity function, but is " + score.sql());
    }
    ScoredValue value =
        ScoredValue.directed(readings).orElseThrow(reason -> Errors.atAnalysis(name, reason));
    Expression bound = arguments.get(1);
    Expression within =
        value.isSimilarity()
            ? new GreaterThanOrEqual(score, bound)
            : new LessThanOrEqual(score, bound);
    return new And(
        value.isNumber().stream().reduce(within, And::new),
        arguments.size() == 3
            ? of(name, score, arguments.get(2))
            : new Recall(score, Settings.recall()));
  }

  public double share() {
    return share;
  }

  @Override
  protected Expression withChildren(List<Expression> replacements) {
    return new Recall(replacements, share);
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
  public String toString() {
    return "recall(" + share + ")";
  }

  @Override
  public String sql() {
    return toString();
  }

  @Override
  public Object eval(InternalRow row) {
    return true;
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return Literal.TrueLiteral().genCode(context);
  }
}
