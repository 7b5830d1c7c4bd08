package io.arraylane.analysis.storage;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.shim.Catalogs;
import io.arraylane.shim.DeltaLake;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.SizeProperties;
import io.arraylane.type.stored.StoredSizes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.plans.logical.AddColumns;
import org.apache.spark.sql.catalyst.plans.logical.DropColumns;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.QualifiedColType;
import org.apache.spark.sql.catalyst.plans.logical.RenameColumn;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceColumns;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTableAsSelectPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * Keeps declared sizes in the catalogs that plug into Spark. Nothing tells whether one keeps field
 * metadata, and Iceberg does not, so all but Delta's tables get {@link SizeProperties} too.
 */
public final class DeclareInCatalogs {
  private DeclareInCatalogs() {}

  /** After resolution, when the commands for Spark's own catalog have become others. */
  public static LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof V2CreateTablePlan create
        && create.name() instanceof ResolvedIdentifier name) {
      return create(create, name);
    } else if (node instanceof AddColumns add) {
      return alter(node, Scala.list(add.columnsToAdd()));
    } else if (node instanceof ReplaceColumns replace) {
      return alter(node, Scala.list(replace.columnsToAdd()));
    }
    return node instanceof DropColumns || node instanceof RenameColumn
        ? alter(node, List.of())
        : node;
  }

  private static LogicalPlan create(V2CreateTablePlan create, ResolvedIdentifier name) {
    LogicalPlan node = (LogicalPlan) create;
    boolean hasQuery = create instanceof V2CreateTableAsSelectPlan;
    TableSpecBase spec = Catalogs.spec(node);
    if (isDelta(spec, name) || (hasQuery && !keepsSizes(name.catalog()))) {
      return node;
    }
    SizeProperties sizes = new SizeProperties();
    for (StructField column : create.tableSchema().fields()) {
      DataType type = hasQuery ? column.dataType() : StoredSizes.restore(column);
      requireKept(type, name.catalog());
      sizes.add(type, column.name());
    }
    Map<String, String> properties = new HashMap<>(sizes.toMap());
    if (create instanceof ReplaceTable || create instanceof ReplaceTableAsSelect) {
      // Iceberg carries the old table's properties over.
      Catalogs.find(name.catalog(), name.identifier()).stream()
          .flatMap(old -> new SizeProperties(old.properties()).toMap().keySet().stream())
          .filter(key -> !spec.properties().contains(key))
          .forEach(key -> properties.putIfAbsent(key, SizeProperties.NO_SIZE));
    }
    return properties.isEmpty() ? node : Catalogs.withProperties(node, properties);
  }

  private static LogicalPlan alter(LogicalPlan node, List<QualifiedColType> added) {
    if (!(node.children().head() instanceof ResolvedTable table)
        || table.catalog() instanceof SizeKeepingCatalog
        || (added.stream().noneMatch(column -> Sizes.any(column.dataType()))
            && new SizeProperties(table.table().properties()).isEmpty())) {
      return node;
    }
    for (QualifiedColType column : added) {
      requireKept(column.dataType(), table.catalog());
      DeclareColumns.refuseSizesBesideChar(column.dataType());
      if (node instanceof ReplaceColumns && DeltaLake.isTable(table.table())) {
        requireNoNewSize(column, Destination.of(table.table()));
      }
    }
    return node.mapChildren(
        child -> Trees.mapFields(child, TableCatalog.class, SizeKeepingCatalog::new));
  }

  /** Delta keeps the rows of a column that REPLACE COLUMNS names again. */
  private static void requireNoNewSize(QualifiedColType column, Destination table) {
    DataType type = column.dataType();
    if (Sizes.any(type)
        && Destination.named(table.columns(), column.colName())
            .filter(old -> !Sizes.same(Destination.withSizesByName(old.dataType(), type), type))
            .isPresent()) {
      throw Errors.atAnalysis(
          Sizes.describe(type),
          "REPLACE COLUMNS cannot change the size of column %s, as the stored rows would go unchecked. Add a column, or copy the table with a cast"
              .formatted(column.colName()));
    }
  }

  private static void requireKept(DataType type, CatalogPlugin catalog) {
    if (Sizes.any(type) && !keepsSizes(catalog)) {
      throw Errors.atAnalysis(
          Sizes.describe(type), "a JDBC catalog cannot keep a size. Declare a plain list");
    }
  }

  /** JDBC has no field metadata, and pastes properties into the database's own DDL. */
  private static boolean keepsSizes(CatalogPlugin catalog) {
    return !(catalog instanceof JDBCTableCatalog);
  }

  /** Only the session's catalog heeds the default source. */
  private static boolean isDelta(TableSpecBase spec, ResolvedIdentifier name) {
    return spec.provider().isDefined()
        ? DeltaLake.isProvider(spec.provider().get())
        : CatalogV2Util.isSessionCatalog(name.catalog())
            && DeltaLake.isProvider(SQLConf.get().defaultDataSourceName());
  }
}
