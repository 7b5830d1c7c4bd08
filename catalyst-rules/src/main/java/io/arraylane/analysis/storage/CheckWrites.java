package io.arraylane.analysis.storage;

import io.arraylane.function.cast.SizeCheck;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.shim.Catalogs;
import io.arraylane.shim.DeltaLake;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.SizeProperties;
import io.arraylane.type.stored.StoredSizes;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.VariableReference;
import org.apache.spark.sql.catalyst.plans.logical.Assignment;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.RowLevelWrite;
import org.apache.spark.sql.catalyst.plans.logical.SetVariable;
import org.apache.spark.sql.catalyst.plans.logical.UpdateTable;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.connector.catalog.SupportsWrite;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.write.RowLevelOperation;
import org.apache.spark.sql.execution.command.DataWritingCommand;
import org.apache.spark.sql.execution.command.LoadDataCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;

/** Checks each row that goes into a column or variable of a declared size. Other writes stamp. */
public final class CheckWrites {
  /** Spark copies a statement's tags to the command that it becomes. */
  private static final TreeNodeTag<Destination> VIEW = new TreeNodeTag<>("arraylane.view");

  private CheckWrites() {}

  /** During resolution: the command for an INSERT into a temporary view holds no schema. */
  public static LogicalPlan noteView(LogicalPlan node) {
    if (node instanceof InsertIntoStatement insert
        && insert.table() instanceof LogicalRelation view
        && view.catalogTable().isEmpty()) {
      node.setTagValue(
          VIEW,
          new Destination(
              "the view",
              Trees.output(view).stream()
                  .map(Trees::field)
                  .map(
                      field ->
                          Nesting.withType(
                              field, StoredSizes.textType(field).orElse(field.dataType())))
                  .toList()));
    }
    return node;
  }

  /** After resolution, for a node whose children are resolved. */
  public static LogicalPlan rewrite(LogicalPlan node, SparkSession session) {
    if (node instanceof InsertIntoHadoopFsRelationCommand insert) {
      return intoFiles(insert);
    } else if (node instanceof DataWritingCommand insert) {
      return Catalogs.hiveTarget(node).map(table -> intoHive(insert, table)).orElse(node);
    } else if (node instanceof InsertIntoDataSourceCommand insert) {
      return tableOrView(node, insert.logicalRelation().catalogTable())
          .map(target -> withQuery(node, insert.query(), target.check(insert.query())))
          .orElse(node);
    } else if (node instanceof V2WriteCommand write && write.resolved()) {
      return intoCatalog(write);
    } else if (node instanceof SaveIntoDataSourceCommand save && save.query().resolved()) {
      return intoDelta(node, save.query(), DeltaLake.keptBy(save, session));
    } else if (node instanceof ReplaceTableAsSelect replace) {
      return intoDelta(node, replace.query(), DeltaLake.keptBy(replace, session));
    } else if ((node instanceof UpdateTable || node instanceof MergeIntoTable) && node.resolved()) {
      return intoAssigned(node);
    } else if (node instanceof WriteToStream stream) {
      return intoSink(stream, session);
    } else if (node instanceof LoadDataCommand load) {
      refuseUnread(load, session);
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

  private static LogicalPlan intoFiles(InsertIntoHadoopFsRelationCommand insert) {
    boolean asText = insert.fileFormat() instanceof CSVFileFormat;
    LogicalPlan stored =
        StampSizes.forFiles(
            tableOrView(insert, insert.catalogTable())
                .map(target -> target.check(insert.query(), Scala.list(insert.outputColumnNames())))
                .orElse(insert.query()),
            asText);
    boolean hasOneColumn = stored.output().size() - insert.partitionColumns().size() == 1;
    return insert.withNewChildren(
        Scala.seqOf(
            asText && hasOneColumn
                ? Trees.mapColumns(stored, (i, column) -> spellNull(column))
                : stored));
  }

  private static LogicalPlan intoHive(DataWritingCommand insert, CatalogTable table) {
    LogicalPlan checked =
        Destination.of(table).check(insert.query(), Scala.list(insert.outputColumnNames()));
    return withQuery((LogicalPlan) insert, insert.query(), StampSizes.forFiles(checked, false));
  }

  private static LogicalPlan intoCatalog(V2WriteCommand write) {
    LogicalPlan node = (LogicalPlan) write;
    Object target = write instanceof RowLevelWrite rows ? rows.originalTable() : write.table();
    // A DELETE writes only rows that the table has, and must be able to remove wrong ones.
    boolean isDelete =
        write instanceof RowLevelWrite rows
            && rows.operation().command() == RowLevelOperation.Command.DELETE;
    if (isDelete
        || !(target instanceof DataSourceV2Relation relation)
        || !mayDeclare(relation.table(), relation.identifier().isDefined())) {
      return node;
    }
    LogicalPlan checked = Destination.of(relation.table()).check(write.query());
    // With mergeSchema, Delta takes a new column's metadata from the query.
    LogicalPlan stored =
        DeltaLake.isTable(relation.table()) ? StampSizes.forTable(checked, false) : checked;
    return stored.equals(write.query()) ? node : (LogicalPlan) write.withNewQuery(stored);
  }

  /** Spark 4.0 turns UPDATE and MERGE into writes only after this rule. Each key is a column. */
  private static LogicalPlan intoAssigned(LogicalPlan command) {
    if (!(command.children().head().collectLeaves().head()
        instanceof DataSourceV2Relation target)) {
      return command;
    }
    Destination table = Destination.of(target.table());
    return Trees.mapExpressions(
        command,
        root ->
            Trees.up(
                root,
                each ->
                    each instanceof Assignment set && set.key() instanceof Attribute column
                        ? new Assignment(column, table.check(column.name(), set.value()))
                        : each));
  }

  private static LogicalPlan intoDelta(
      LogicalPlan node, LogicalPlan query, Optional<DeltaLake.Target> kept) {
    return kept.map(Destination::of)
        .map(table -> table.withAdvice("to change the size, overwrite it with overwriteSchema"))
        .map(table -> withQuery(node, query, table.check(query)))
        .orElse(node);
  }

  private static LogicalPlan intoSink(WriteToStream stream, SparkSession session) {
    LogicalPlan query = stream.inputQuery();
    if (stream.sink() instanceof SupportsWrite table) {
      return mayDeclare(table, stream.catalogAndIdent().isDefined())
          ? withQuery(stream, query, Destination.of(table).check(query))
          : stream;
    }
    Optional<CatalogTable> table =
        Scala.optional(stream.catalogTable())
            .filter(each -> !each.provider().exists(DeltaLake::isProvider));
    if (table.isEmpty()) {
      return intoDelta(stream, query, DeltaLake.keptBy(stream, session));
    }
    boolean asText = table.get().provider().exists(DeclareColumns::isText);
    return withQuery(
        stream, query, StampSizes.forFiles(Destination.of(table.get()).check(query), asText));
  }

  private static void refuseUnread(LoadDataCommand load, SparkSession session) {
    Destination table =
        Destination.of(
            session.sessionState().catalog().getTempViewOrPermanentTableMetadata(load.table()));
    if (table.hasSizes()) {
      throw Errors.atAnalysis(
          "LOAD DATA",
          "%s declares sizes, which files that are moved unread could break. Use INSERT INTO ... SELECT"
              .formatted(table.label()));
    }
  }

  /** A source without a catalog may only echo the schema of the query, with its files' keys. */
  private static boolean mayDeclare(Table table, boolean isInCatalog) {
    return isInCatalog || !new SizeProperties(table.properties()).isEmpty();
  }

  private static Optional<Destination> tableOrView(
      LogicalPlan insert, scala.Option<CatalogTable> table) {
    return Scala.optional(table)
        .map(Destination::of)
        .or(() -> Scala.optional(insert.getTagValue(VIEW)));
  }

  /** Some commands hold their query in a field that is not a child. */
  private static LogicalPlan withQuery(LogicalPlan command, LogicalPlan query, LogicalPlan next) {
    if (next.equals(query)) {
      return command;
    } else if (command.children().contains(query)) {
      return command.mapChildren(child -> child.equals(query) ? next : child);
    }
    return Trees.mapFields(command, LogicalPlan.class, field -> field.equals(query) ? next : field);
  }

  /** Alone in a CSV row, NULL would be an empty line, which readers skip. */
  private static Expression spellNull(Attribute column) {
    return StoredSizes.textType(Trees.field(column)).isEmpty()
        ? column
        : Trees.alias(
            new Coalesce(Scala.seqOf(column, Literal.create("NULL", DataTypes.StringType))),
            Trees.field(column));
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
