package io.arraylane.analysis.storage;

import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.FileHints;
import io.arraylane.type.stored.StoredSizes;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;

/**
 * Sorts out the keys in a schema that a program hands to Spark. Those of {@code Arraylane.schema}
 * declare sizes. Any others came from some file, and stay hints.
 */
public final class GivenSchemas {
  private GivenSchemas() {}

  /** Before resolution, and before {@link DeclareColumns}. */
  public static LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof UnresolvedDataSource source && source.userSpecifiedSchema().isDefined()) {
      LogicalPlan reader = forReader(source, source.userSpecifiedSchema().get());
      reader.setTagValue(FileHints.SCHEMA_GIVEN, true);
      return reader;
    } else if (node instanceof CreateTempViewUsing view
        && FileHints.isParquet(view.provider())
        && view.userSpecifiedSchema().exists(schema -> Nesting.holdsLists(schema))) {
      return new CreateTempViewUsing(
          view.tableIdent(),
          view.userSpecifiedSchema(),
          view.replace(),
          view.global(),
          view.provider(),
          view.options().$plus(new Tuple2<>(FileHints.SCHEMA_GIVEN_OPTION, "true")));
    } else if (node instanceof org.apache.spark.sql.catalyst.plans.logical.CreateTable) {
      // A stream's toTable makes one from its query's schema.
      return Trees.mapExpressions(
          node, each -> each instanceof ColumnDefinition column ? forTable(column) : each);
    }
    return node;
  }

  private static LogicalPlan forReader(UnresolvedDataSource source, StructType schema) {
    // Text is read as lists only where it has a size, so there any size is taken as declared.
    boolean isText = DeclareColumns.isText(source.format());
    DataType sized =
        Nesting.mapParts(
            schema,
            (i, unused) ->
                isText
                    ? StoredSizes.hinted(schema.fields()[i])
                    : StoredSizes.markedDeclared(schema.fields()[i]));
    return sized.equals(schema)
        ? source
        : Trees.<LogicalPlan, Object>mapFields(
            source,
            Object.class,
            field -> source.userSpecifiedSchema().equals(field) ? Option.apply(sized) : field);
  }

  private static Expression forTable(ColumnDefinition column) {
    StructField field = Trees.field(column);
    if (!StoredSizes.hasKeys(field) || Sizes.any(StoredSizes.markedDeclared(field))) {
      return column;
    }
    return Trees.withField(column, StoredSizes.forTable(field));
  }
}
