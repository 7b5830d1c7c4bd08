package io.arraylane.analysis.storage;

import io.arraylane.analysis.size.ClaimedOutput;
import io.arraylane.analysis.size.SizeHints;
import io.arraylane.function.cast.TextCasts;
import io.arraylane.interop.AggregateNode;
import io.arraylane.interop.Errors;
import io.arraylane.interop.ExpressionNode;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.TransparentNode;
import io.arraylane.interop.Trees;
import io.arraylane.shim.Streams;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import io.arraylane.type.text.ListText;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTableAsSelectPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.execution.command.AlterViewAsCommand;
import org.apache.spark.sql.execution.command.CreateViewCommand;
import org.apache.spark.sql.execution.datasources.CreateTable;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * Puts the sizes of a query's types into its columns' metadata, where its schema is to be stored.
 */
public final class StampSizes {
  private StampSizes() {}

  /** For a node whose children are resolved. */
  public static LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof CreateTable create && create.query().isDefined()) {
      boolean asText = create.tableDesc().provider().exists(DeclareColumns::isText);
      return node.mapChildren(query -> forTable(query, asText));
    } else if (node instanceof V2CreateTableAsSelectPlan create && !node.children().isEmpty()) {
      return node.mapChildren(
          child -> child.equals(create.query()) ? forTable(child, false) : child);
    } else if (node instanceof SaveIntoDataSourceCommand save && save.query().resolved()) {
      LogicalPlan stamped = forTable(save.query(), false);
      return stamped.fastEquals(save.query())
          ? node
          : Trees.mapFields(node, LogicalPlan.class, query -> stamped);
    } else if (node instanceof WriteToStream write && Streams.writesFiles(write)) {
      return node.mapChildren(query -> forFiles(query, false));
    }
    boolean storesSchema =
        (node instanceof CreateViewCommand view
                && view.viewType().equals(Singletons.PERSISTED_VIEW))
            || node instanceof AlterViewAsCommand
            || node instanceof WriteToStream;
    return storesSchema ? node.mapChildren(query -> forTable(query, false)) : node;
  }

  /** The query as files hold it. {@code asText} is for a format that has no lists. */
  static LogicalPlan forFiles(LogicalPlan query, boolean asText) {
    return mapSized(
        query,
        asText,
        (column, hinted) ->
            asText && ListText.canWrite(hinted)
                ? text(column)
                : as(column, StoredSizes.forFile(Trees.field(column), hinted)));
  }

  /** The query as a table that takes its schema holds it: only declared sizes will bind. */
  static LogicalPlan forTable(LogicalPlan query, boolean asText) {
    return mapSized(
        query,
        asText,
        (column, hinted) -> {
          if (!asText || !ListText.canWrite(hinted)) {
            return as(column, StoredSizes.forTable(Trees.field(column), hinted));
          } else if (Sizes.any(column.dataType())) {
            return text(column);
          }
          throw Errors.atAnalysis(
              column.name(),
              "a CSV table holds only arrays of a declared size, so cast the column to "
                  + Sizes.describe(hinted));
        });
  }

  /**
   * Changes each column that has sizes or keys, given its type with {@link SizeHints}. Spark copies
   * keys that may no longer hold, as from a union's first branch. A query that uses nothing of ours
   * gains no key, so that it stores the schema that stock Spark would.
   */
  private static LogicalPlan mapSized(
      LogicalPlan query, boolean asText, BiFunction<Attribute, DataType, Expression> change) {
    List<Attribute> columns = declaredOutput(query);
    if (columns.stream().noneMatch(column -> Nesting.holdsLists(column.dataType()))) {
      return query;
    }
    boolean takesAll = asText || usesOurs(query);
    Predicate<Attribute> isSized =
        column -> Sizes.any(column.dataType()) || StoredSizes.hasKeys(Trees.field(column));
    if (!takesAll && columns.stream().noneMatch(isSized)) {
      return query;
    }
    List<DataType> hints = SizeHints.ofOutput(query);
    return Trees.mapColumns(
        query,
        (i, original) -> {
          Attribute column = columns.get(i);
          return isSized.test(column) || (takesAll && Sizes.any(hints.get(i)))
              ? change.apply(column, Sizes.complete(column.dataType(), hints.get(i)))
              : original;
        });
  }

  /** Right below a command, a table's sizes are not yet in its types. */
  static List<Attribute> declaredOutput(LogicalPlan query) {
    LogicalPlan source = query;
    while (source instanceof SubqueryAlias alias) {
      source = alias.child();
    }
    List<Attribute> declared = ClaimedOutput.of(source);
    List<Attribute> columns = Trees.output(query);
    return IntStream.range(0, columns.size())
        .mapToObj(i -> ClaimedOutput.withSizes(columns.get(i), declared.get(i).dataType()))
        .toList();
  }

  private static boolean usesOurs(LogicalPlan query) {
    Predicate<Expression> isOurs =
        node -> node instanceof ExpressionNode || node instanceof AggregateNode;
    return query.exists(node -> node.expressions().exists(root -> Trees.any(root, isOurs)));
  }

  private static Expression text(Attribute column) {
    return Trees.alias(TextCasts.write(column), StoredSizes.storedAsText(Trees.field(column)));
  }

  private static Expression as(Attribute column, StructField stamped) {
    if (stamped.equals(Trees.field(column))) {
      return column;
    }
    return Trees.alias(
        stamped.dataType().equals(column.dataType())
            ? column
            : new Retyped(column, stamped.dataType()),
        stamped);
  }

  /** The same value, under a type whose nested fields have other metadata. */
  private static final class Retyped extends TransparentNode {
    private static final long serialVersionUID = 1L;

    private final DataType type;

    Retyped(Expression value, DataType type) {
      super(value, type);
      this.type = type;
    }

    @Override
    protected Expression withChildren(List<Expression> replacements) {
      return new Retyped(replacements.get(0), type);
    }

    @Override
    public DataType dataType() {
      return type;
    }
  }
}
