package io.arraylane.analysis.storage;

import io.arraylane.shim.DeltaLake;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.SizeProperties;
import io.arraylane.type.stored.StoredSizes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.DelegatingCatalogExtension;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Stands in for a catalog during one ALTER TABLE, so that sizes follow the columns that it adds,
 * renames and drops. Spark's own change to a column has no room for metadata.
 */
final class SizeKeepingCatalog extends DelegatingCatalogExtension {
  SizeKeepingCatalog(TableCatalog catalog) {
    setDelegateCatalog(catalog);
  }

  @Override
  public Table alterTable(Identifier name, TableChange... changes) throws NoSuchTableException {
    Table table = loadTable(name);
    SizeProperties sizes = new SizeProperties(table.properties());
    Map<String, String> before = sizes.toMap();
    List<TableChange> plain = new ArrayList<>();
    for (TableChange change : changes) {
      plain.add(record(change, sizes));
    }
    if (DeltaLake.isTable(table)) {
      super.alterTable(name, plain.toArray(TableChange[]::new));
      DeltaLake.changeSchema(loadTable(name), schema -> stamped(schema, sizes));
      return loadTable(name);
    }
    Map<String, String> after = sizes.toMap();
    before.keySet().stream()
        .filter(key -> !after.containsKey(key))
        .forEach(key -> plain.add(TableChange.removeProperty(key)));
    after.forEach((key, size) -> plain.add(TableChange.setProperty(key, size)));
    return super.alterTable(name, plain.toArray(TableChange[]::new));
  }

  /** Applies the change to {@code sizes}, and returns it with plain lists. */
  private static TableChange record(TableChange change, SizeProperties sizes) {
    if (change instanceof TableChange.AddColumn add) {
      sizes.add(add.dataType(), add.fieldNames());
      return TableChange.addColumn(
          add.fieldNames(),
          Sizes.erase(add.dataType()),
          add.isNullable(),
          add.comment(),
          add.position(),
          add.defaultValue());
    } else if (change instanceof TableChange.RenameColumn rename) {
      sizes.rename(rename.fieldNames(), rename.newName());
    } else if (change instanceof TableChange.DeleteColumn drop) {
      sizes.drop(drop.fieldNames());
    }
    return change;
  }

  private static StructType stamped(StructType schema, SizeProperties sizes) {
    return new StructType(
        Arrays.stream(schema.fields())
            .map(
                column -> {
                  DataType sized = sizes.restore(column);
                  return Sizes.same(sized, StoredSizes.restore(column))
                      ? column
                      : StoredSizes.stored(Nesting.withType(column, sized));
                })
            .toArray(StructField[]::new));
  }
}
