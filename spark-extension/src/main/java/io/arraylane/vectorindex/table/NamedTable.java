package io.arraylane.vectorindex.table;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Trees;
import io.arraylane.vectorindex.format.Manifest;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.NumericType;

/** The table that a statement about its indexes names. */
public record NamedTable(SparkSession session, String name, IndexableTable table) {
  /** It fails, and says why, for anything that can have no index. */
  public static NamedTable resolve(SparkSession session, List<String> parts) {
    String name = parts.stream().map(QuotingUtils::quoteIfNeeded).collect(Collectors.joining("."));
    LogicalPlan plan = session.table(name).queryExecution().analyzed();
    if (plan.exists(node -> node instanceof View)) {
      throw refusal(name, "it is a view; index the table that it reads");
    }
    LogicalPlan leaf = plan.collectLeaves().head();
    String path = parts.get(parts.size() - 1);
    if (leaf instanceof LogicalRelation files
        && files.catalogTable().isEmpty()
        && parts.get(0).equalsIgnoreCase("parquet")
        && new org.apache.hadoop.fs.GlobPattern(path).hasWildcard()) {
      throw refusal(name, "it is a glob; name the table's folder");
    }
    IndexableTable table =
        IndexableTable.of(leaf, session)
            .orElseThrow(() -> refusal(name, "it is no table of Parquet, Delta or Iceberg"));
    if (table instanceof FileTable files && files.id().isEmpty()) {
      requireFolder(name, files);
      // The catalog remembers a table's files, and another engine may have added some.
      leaf.refresh();
    }
    return new NamedTable(session, name, table);
  }

  private static void requireFolder(String name, FileTable table) {
    try {
      if (table.root().getFileSystem(table.conf()).getFileStatus(table.root()).isFile()) {
        throw refusal(name, "it is a single file; name its folder");
      }
    } catch (FileNotFoundException noFilesYet) {
      // It has no rows, and so no index.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static RuntimeException refusal(String table, String reason) {
    return Errors.atRuntime("%s cannot have a vector index, as %s".formatted(table, reason));
  }

  /** A column that can be indexed. */
  public Attribute column(String wanted) {
    Attribute column =
        Trees.output(table.relation()).stream()
            .filter(each -> (Boolean) SQLConf.get().resolver().apply(each.name(), wanted))
            .findFirst()
            .orElseThrow(() -> Errors.atRuntime("%s has no column %s".formatted(name, wanted)));
    if (!(column.dataType() instanceof ArrayType list && list.elementType() instanceof NumericType)
        || table.columnId(column).isEmpty()) {
      throw Errors.atRuntime(
          "A vector index needs a list of numbers, but the column %s of %s is %s"
              .formatted(wanted, name, column.dataType().sql()));
    }
    return column;
  }

  /** The column that the index is bound to, under its name of today. */
  public Optional<Attribute> columnOf(Manifest.Subject subject) {
    return Trees.output(table.relation()).stream()
        .filter(column -> table.id().equals(subject.table()))
        .filter(column -> table.columnId(column).equals(Optional.of(subject.column())))
        .findFirst();
  }

  /** Its rows are a position and a vector. */
  public SplitScan scan(Attribute column) {
    table
        .obstacle()
        .ifPresent(
            reason -> {
              throw refusal(name, reason);
            });
    IndexableTable.Positioned rows = table.withPositions(true);
    LogicalPlan plan =
        new Project(
            Trees.named(List.of(Trees.alias(rows.position(), "position"), column)),
            rows.relation());
    RDD<InternalRow> rdd =
        session.sessionState().executePlan(plan, CommandExecutionMode.ALL()).toRdd();
    return table
        .scan(rdd, column)
        .orElseThrow(() -> refusal(name, "Spark does not read it from its files"));
  }
}
