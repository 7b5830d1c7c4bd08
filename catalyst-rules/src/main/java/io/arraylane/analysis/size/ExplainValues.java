package io.arraylane.analysis.size;

import io.arraylane.function.Call;
import io.arraylane.function.catalogue.FunctionCatalogue;
import io.arraylane.interop.Errors;
import io.arraylane.interop.TransparentNode;
import io.arraylane.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.UnresolvedFunction;
import org.apache.spark.sql.catalyst.analysis.UnresolvedInlineTable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;

/** Spark reports an error in VALUES without its cause, which is what names the sizes. */
public final class ExplainValues {
  private ExplainValues() {}

  /**
   * Before resolution: holds back each cell that calls a function of ours, until it has been tried.
   */
  public static LogicalPlan mark(LogicalPlan node) {
    return node instanceof UnresolvedInlineTable && !node.resolved()
        ? Trees.mapExpressions(
            node,
            cell ->
                !(cell instanceof Held || cell instanceof Alias)
                        && Trees.any(cell, ExplainValues::isOurs)
                        && !cell.resolved()
                    ? new Held(cell)
                    : cell)
        : node;
  }

  private static boolean isOurs(Expression node) {
    return node instanceof Call
        || (node instanceof UnresolvedFunction call
            && FunctionCatalogue.has(call.nameParts().last()));
  }

  static Expression release(Expression node) {
    if (!(node instanceof Held held) || !held.childrenResolved()) {
      return node;
    }
    Expression cell = held.child(0);
    try {
      if (cell.foldable()) {
        cell.eval(null);
      }
    } catch (Exception e) {
      // Spark evaluates the cell again, and reports any other error itself.
      Errors.rethrowIfOurs(e, "VALUES");
    }
    return cell;
  }

  /** Never resolved, so that Spark waits. */
  private static final class Held extends TransparentNode {
    private static final long serialVersionUID = 1L;

    Held(Expression cell) {
      super(cell);
    }

    @Override
    public boolean resolved() {
      return false;
    }

    @Override
    public DataType dataType() {
      return child(0).dataType();
    }

    @Override
    public String sql() {
      return child(0).sql();
    }

    @Override
    protected Expression withChildren(List<Expression> replacements) {
      return new Held(replacements.get(0));
    }
  }
}
