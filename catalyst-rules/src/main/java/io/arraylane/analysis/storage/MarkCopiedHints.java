package io.arraylane.analysis.storage;

import io.arraylane.interop.CommandAround;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.FileHints;
import io.arraylane.type.stored.StoredSizes;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.CreateDataSourceTableCommand;
import org.apache.spark.sql.execution.command.CreateTableLikeCommand;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Two commands copy a schema into the catalog as they run: from files, and from a temporary view.
 * Its keys could count as declared there, so they are then marked as hints. This waits for
 * planning, so that whatever audits or authorizes a logical plan still finds Spark's own command.
 */
public final class MarkCopiedHints extends SparkStrategy {
  private final SparkSession session;

  public MarkCopiedHints(SparkSession session) {
    this.session = session;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof CreateDataSourceTableCommand create
        && create.table().schema().isEmpty()
        && create.table().provider().exists(FileHints::isParquet)) {
      return marking(create, create.table().identifier(), create.table().identifier());
    } else if (plan instanceof CreateTableLikeCommand like
        && session.sessionState().catalog().isTempView(like.sourceTable())) {
      return marking(like, like.targetTable(), like.sourceTable());
    }
    return Scala.seqOf();
  }

  /** The types of {@code source} tell which sizes were declared. */
  private static Seq<SparkPlan> marking(
      RunnableCommand create, TableIdentifier table, TableIdentifier source) {
    return Scala.seqOf(
        new ExecutedCommandExec(
            new CommandAround(
                create,
                running -> {
                  SessionCatalog catalog = running.sessionState().catalog();
                  boolean existed = catalog.tableExists(table);
                  Seq<Row> result = create.run(running);
                  if (!existed) {
                    mark(
                        catalog,
                        table,
                        catalog.getTempViewOrPermanentTableMetadata(source).schema());
                  }
                  return result;
                })));
  }

  private static void mark(SessionCatalog catalog, TableIdentifier table, StructType source) {
    StructType stored;
    try {
      stored = catalog.getTableRawMetadata(table).dataSchema();
    } catch (AnalysisException e) {
      throw Errors.rethrow(e);
    }
    StructType marked =
        StoredSizes.mapKeyed(stored, field -> mark(field, source.apply(field.name())));
    if (!marked.equals(stored)) {
      catalog.alterTableDataSchema(table, marked);
    }
  }

  private static StructField mark(StructField stored, StructField source) {
    return StoredSizes.forTable(
        Nesting.withType(stored, Sizes.copy(source.dataType(), stored.dataType())));
  }
}
