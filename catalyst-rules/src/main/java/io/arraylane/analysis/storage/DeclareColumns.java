package io.arraylane.analysis.storage;

import io.arraylane.function.cast.SizeCheck;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import io.arraylane.type.text.ListText;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.catalyst.util.ResolveDefaultColumns;
import org.apache.spark.sql.execution.command.AlterTableAddColumnsCommand;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** Turns the arrays of a declared schema into the form that catalogs and readers can hold. */
public final class DeclareColumns {
  private DeclareColumns() {}

  public static LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof CreateTable create) {
      return columns(node, create.tableSpec());
    } else if (node instanceof ReplaceTable replace) {
      return columns(node, replace.tableSpec());
    } else if ((node instanceof CreateTempViewUsing view && isText(view.provider()))
        || (node instanceof UnresolvedDataSource source && isText(source.format()))) {
      return mapSchema(
          node, field -> stored(Nesting.withType(field, StoredSizes.restore(field)), true));
    }
    return node;
  }

  /** After analysis, when the table's format is known. */
  public static LogicalPlan rewriteAdded(LogicalPlan node, SessionCatalog catalog) {
    if (!(node instanceof AlterTableAddColumnsCommand add)
        || !add.colsToAdd().exists(field -> Sizes.any(field.dataType()))) {
      return node;
    }
    Scala.list(add.colsToAdd()).forEach(DeclareColumns::checkDefault);
    boolean asText =
        catalog
            .getTempViewOrPermanentTableMetadata(add.table())
            .provider()
            .exists(DeclareColumns::isText);
    return new AlterTableAddColumnsCommand(
        add.table(),
        Scala.seq(
            Scala.list(add.colsToAdd()).stream().map(field -> stored(field, asText)).toList()));
  }

  /** For rows that take the default without passing a check, such as those already stored. */
  static void checkDefault(StructField column) {
    String key = ResolveDefaultColumns.CURRENT_DEFAULT_COLUMN_METADATA_KEY();
    if (Sizes.any(column.dataType()) && column.metadata().contains(key)) {
      Expression value = ResolveDefaultColumns.analyze(column, "DEFAULT", key);
      SizeCheck.of(
              "the default of column " + QuotingUtils.quoteIdentifier(column.name()),
              value,
              column.dataType())
          .eval(null);
    }
  }

  /** Whether the format has no lists, so that arrays are held as text. */
  static boolean isText(String provider) {
    return provider.equalsIgnoreCase("csv")
        || provider.equals(CSVFileFormat.class.getName())
        || provider.endsWith(".spark.csv");
  }

  /**
   * Spark keeps the type of a column with CHAR as text, and restores it without its fields'
   * metadata whenever the table is altered or copied.
   */
  static void refuseSizesBesideChar(DataType type) {
    if (CharVarcharUtils.hasCharVarchar(type)
        && type.existsRecursively(part -> part instanceof StructType && Sizes.any(part))) {
      throw Errors.atAnalysis(
          Sizes.describe(type),
          "a column that holds CHAR or VARCHAR cannot keep a size inside a struct. Use STRING");
    }
  }

  private static StructField stored(StructField field, boolean asText) {
    refuseSizesBesideChar(field.dataType());
    return asText && ListText.canWrite(field.dataType())
        ? StoredSizes.storedAsText(field)
        : StoredSizes.stored(field);
  }

  private static LogicalPlan columns(LogicalPlan create, TableSpecBase table) {
    boolean asText =
        isText(
            Scala.optional(table.provider())
                .orElse(
                    table.serde().isDefined() ? "hive" : SQLConf.get().defaultDataSourceName()));
    return Trees.mapExpressions(
        create,
        each -> {
          if (!(each instanceof ColumnDefinition column) || !Sizes.any(column.dataType())) {
            return each;
          } else if (column.generationExpression().isDefined()) {
            throw Errors.atAnalysis(
                Sizes.describe(column.dataType()),
                "a generated column cannot have a size, as its values would go unchecked. Declare a plain list");
          }
          return Trees.withField(column, stored(Trees.field(column), asText));
        });
  }

  private static LogicalPlan mapSchema(LogicalPlan node, UnaryOperator<StructField> change) {
    return Trees.mapFields(
        node,
        Option.class,
        option ->
            option.isDefined() && option.get() instanceof StructType schema
                ? Option.apply(
                    new StructType(
                        Arrays.stream(schema.fields()).map(change).toArray(StructField[]::new)))
                : option);
  }
}
