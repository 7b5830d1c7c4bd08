package io.arraylane.analysis.storage;

import io.arraylane.function.SizeCheck;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import io.arraylane.type.text.ListText;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.VariableReference;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SetVariable;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.command.DataWritingCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;

/** Checks each row that goes into a column or variable of a declared size. Other writes stamp. */
public final class CheckWrites {
  private CheckWrites() {}

  public static LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof InsertIntoHadoopFsRelationCommand insert) {
      boolean asText = insert.fileFormat() instanceof CSVFileFormat;
      LogicalPlan stored =
          insert.catalogTable().isDefined()
              ? intoTable(insert.query(), insert, insert.catalogTable().get(), asText)
              : StampSizes.stamp(insert.query(), asText);
      boolean hasOneColumn = stored.output().size() - insert.partitionColumns().size() == 1;
      return node.withNewChildren(
          Scala.seqOf(
              asText && hasOneColumn
                  ? Trees.mapColumns(stored, (i, column) -> spellNull(column))
                  : stored));
    } else if (node instanceof DataWritingCommand insert
        && node.nodeName().equals("InsertIntoHiveTable")) {
      // Spark's Hive module may be absent, so its class is not named.
      return node.mapChildren(
          query -> intoTable(query, insert, (CatalogTable) node.productElement(0), false));
    } else if (node instanceof V2WriteCommand write && write.resolved()) {
      List<StructField> targets =
          Trees.output((LogicalPlan) write.table()).stream().map(Trees::field).toList();
      LogicalPlan checked =
          Trees.mapColumns(
              write.query(),
              (i, column) -> into(column, named(targets, column.name()), write.table().name()));
      return checked.equals(write.query()) ? node : (LogicalPlan) write.withNewQuery(checked);
    } else if (node instanceof SetVariable set && set.resolved()) {
      return node.mapChildren(
          query ->
              Trees.mapColumns(
                  query,
                  (i, column) ->
                      intoVariable(column, (VariableReference) set.targetVariables().apply(i))));
    }
    return node;
  }

  private static LogicalPlan intoTable(
      LogicalPlan query, DataWritingCommand insert, CatalogTable table, boolean asText) {
    List<StructField> targets = List.of(table.schema().fields());
    LogicalPlan checked =
        Trees.mapColumns(
            query,
            (i, column) ->
                into(
                    column,
                    named(targets, insert.outputColumnNames().apply(i)),
                    table.identifier().quotedString()));
    return StampSizes.stamp(checked, asText);
  }

  /** Alone in a CSV row, NULL would be an empty line, which readers skip. */
  private static Expression spellNull(Attribute column) {
    return StoredSizes.textType(Trees.field(column)).isEmpty()
        ? column
        : Trees.alias(
            new Coalesce(Scala.seqOf(column, Literal.create("NULL", DataTypes.StringType))),
            Trees.field(column));
  }

  private static Optional<StructField> named(List<StructField> fields, String name) {
    return fields.stream()
        .filter(field -> (Boolean) SQLConf.get().resolver().apply(field.name(), name))
        .findFirst();
  }

  private static Expression into(Attribute column, Optional<StructField> target, String table) {
    Optional<DataType> declared = target.map(StoredSizes::declared).filter(Sizes::any);
    if (declared.isEmpty()) {
      return column;
    }
    Expression value =
        column.dataType() instanceof StringType ? ListText.read(column, declared.get()) : column;
    String subject =
        "column %s of table %s".formatted(QuotingUtils.quoteIdentifier(target.get().name()), table);
    return Trees.alias(SizeCheck.of(subject, value, declared.get()), Trees.field(column));
  }

  private static Expression intoVariable(Attribute column, VariableReference variable) {
    return Sizes.any(variable.dataType())
        ? Trees.alias(
            SizeCheck.of(
                "variable " + QuotingUtils.quoteIdentifier(variable.identifier().name()),
                column,
                variable.dataType()),
            column.name())
        : column;
  }
}
