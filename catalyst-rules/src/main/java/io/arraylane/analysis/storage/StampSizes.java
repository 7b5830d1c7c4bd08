package io.arraylane.analysis.storage;

import io.arraylane.interop.Singletons;
import io.arraylane.interop.TransparentNode;
import io.arraylane.interop.Trees;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import io.arraylane.type.text.ListText;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTableAsSelectPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.catalyst.trees.TreePattern;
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
      return node.mapChildren(query -> stamp(query, asText));
    } else if (node instanceof V2CreateTableAsSelectPlan create && !node.children().isEmpty()) {
      return node.mapChildren(child -> child.equals(create.query()) ? stamp(child, false) : child);
    } else if (node instanceof SaveIntoDataSourceCommand save && save.query().resolved()) {
      LogicalPlan stamped = stamp(save.query(), false);
      return stamped.fastEquals(save.query())
          ? node
          : Trees.mapFields(node, LogicalPlan.class, query -> stamped);
    }
    boolean storesSchema =
        (node instanceof CreateViewCommand view
                && view.viewType().equals(Singletons.PERSISTED_VIEW))
            || node instanceof AlterViewAsCommand
            || node instanceof WriteToStream;
    return storesSchema ? node.mapChildren(query -> stamp(query, false)) : node;
  }

  static LogicalPlan stamp(LogicalPlan query, boolean asText) {
    // A union keeps its first branch's metadata, whatever the others hold.
    boolean strips = query.containsPattern(TreePattern.UNION());
    return Trees.mapColumns(
        query, (i, column) -> stamp(column, Trees.field(column), asText, strips));
  }

  /** {@code value}, which has the type of {@code field}, as that field is stored. */
  static Expression stamp(Expression value, StructField field, boolean asText, boolean strips) {
    if (asText && ListText.canWrite(field.dataType())) {
      return Trees.alias(ListText.write(value), StoredSizes.storedAsText(field));
    } else if (!strips && !Sizes.any(field.dataType())) {
      return value;
    }
    StructField stamped = StoredSizes.stamp(field, strips);
    if (value instanceof Attribute && stamped.equals(field)) {
      return value;
    }
    return Trees.alias(
        stamped.dataType().equals(field.dataType())
            ? value
            : new Retyped(value, stamped.dataType()),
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
