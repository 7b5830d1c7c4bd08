package io.arraylane.shim;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import scala.jdk.javaapi.CollectionConverters;

/** Catalogs and the plans that name their tables, where Sparks differ or a module may be absent. */
public final class Catalogs {
  private Catalogs() {}

  public static Optional<Table> find(CatalogPlugin catalog, Identifier name) {
    try {
      return catalog instanceof TableCatalog tables
          ? Optional.of(tables.loadTable(name))
          : Optional.empty();
    } catch (NoSuchTableException absent) {
      return Optional.empty();
    }
  }

  static Optional<Table> find(SparkSession session, TableIdentifier name) {
    Object catalog =
        Members.call(
            manager(session), "catalog", Scala.optional(name.catalog()).orElse("spark_catalog"));
    String[] namespace = Scala.optional(name.database()).stream().toArray(String[]::new);
    return find((CatalogPlugin) catalog, Identifier.of(namespace, name.table()));
  }

  public static boolean exists(SparkSession session, String catalog) {
    return (Boolean) Members.call(manager(session), "isCatalogRegistered", catalog);
  }

  /** It is a class in some Sparks, and an interface in others. */
  private static Object manager(SparkSession session) {
    return Members.call(session.sessionState(), "catalogManager");
  }

  /** What a command that creates or replaces a table says of it, beside its columns. */
  public static TableSpecBase spec(LogicalPlan create) {
    return (TableSpecBase) Members.call(create, "tableSpec");
  }

  /** Such a command, with further properties for its table. */
  public static LogicalPlan withProperties(LogicalPlan create, Map<String, String> further) {
    Map<String, String> all = new HashMap<>(CollectionConverters.asJava(spec(create).properties()));
    all.putAll(further);
    return Trees.mapFields(
        create,
        TableSpecBase.class,
        spec -> (TableSpecBase) Members.copy(spec, "properties", Scala.map(all)));
  }

  /** The table of an INSERT into one of Hive's formats. */
  public static Optional<CatalogTable> hiveTarget(LogicalPlan node) {
    return Members.isA(node, "org.apache.spark.sql.hive.execution.InsertIntoHiveTable")
        ? Optional.of((CatalogTable) Members.call(node, "table"))
        : Optional.empty();
  }

  /** Whether Iceberg serves another snapshot than the current, by time travel or from a branch. */
  public static boolean isOtherSnapshot(Table table) {
    if (!Members.isA(table, "org.apache.iceberg.spark.source.SparkTable")) {
      return false;
    }
    Object snapshot = Members.call(table, "snapshotId");
    return snapshot != null
        && !snapshot.toString().equals(table.properties().get("current-snapshot-id"));
  }
}
