package io.arraylane.type.stored;

import io.arraylane.shim.Catalogs;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Sizes in a table's properties, for a catalog that drops field metadata: part of our stored
 * format. A column {@code m INT[2][3]} has {@code arraylane.size.m = 3} and {@code
 * arraylane.size.m.element = 2}. Paths are spelled as in ALTER TABLE.
 */
public final class SizeProperties {
  /** The value for a plain list, where a property can be replaced but not removed. */
  public static final String NO_SIZE = "0";

  private static final String PREFIX = "arraylane.size.";

  private final Map<String, String> sizes = new TreeMap<>();

  public SizeProperties() {}

  /** Takes those of the properties that are ours. */
  public SizeProperties(Map<String, String> properties) {
    properties.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX)) {
            sizes.put(key, value);
          }
        });
  }

  /** Those that hold for the rows of a relation. Other snapshots may have had other sizes. */
  public static SizeProperties ofRowsIn(LogicalPlan relation) {
    return relation instanceof DataSourceV2Relation source
            && !Catalogs.isOtherSnapshot(source.table())
        ? new SizeProperties(source.table().properties())
        : new SizeProperties();
  }

  public Map<String, String> toMap() {
    return Map.copyOf(sizes);
  }

  public boolean isEmpty() {
    return sizes.isEmpty();
  }

  /** Records the sizes of the field at {@code path}, in place of any that it had. */
  public void add(DataType type, String... path) {
    drop(path);
    addAt(key(path), type);
  }

  public void drop(String... path) {
    sizes.keySet().removeIf(each -> isWithin(each, key(path)));
  }

  public void rename(String[] path, String name) {
    String[] renamed = path.clone();
    renamed[path.length - 1] = name;
    Map<String, String> before = toMap();
    drop(path);
    drop(renamed);
    before.forEach(
        (each, size) -> {
          if (isWithin(each, key(path))) {
            sizes.put(key(renamed) + each.substring(key(path).length()), size);
          }
        });
  }

  /** The column's type, with the sizes of its metadata and these. Absurd ones are ignored. */
  public DataType restore(StructField column) {
    DataType type = StoredSizes.restore(column);
    DataType sized = isEmpty() ? type : restoreAt(key(column.name()), type);
    return Sizes.exceededLimit(sized).isPresent() ? type : sized;
  }

  private void addAt(String key, DataType type) {
    if (type instanceof FixedArrayType fixed) {
      sizes.put(key, Integer.toString(fixed.size()));
    }
    List<DataType> parts = Nesting.parts(type);
    for (int i = 0; i < parts.size(); i++) {
      addAt(partKey(key, type, i), parts.get(i));
    }
  }

  private DataType restoreAt(String key, DataType type) {
    DataType inside = Nesting.mapParts(type, (i, part) -> restoreAt(partKey(key, type, i), part));
    String size = sizes.getOrDefault(key, NO_SIZE);
    return size.matches("[0-9]{1,6}") ? StoredSizes.withSize(inside, Long.parseLong(size)) : inside;
  }

  private static String partKey(String key, DataType type, int part) {
    if (type instanceof StructType struct) {
      return key + "." + quoted(struct.fields()[part].name());
    } else if (type instanceof MapType) {
      return key + (part == 0 ? ".key" : ".value");
    }
    return key + ".element";
  }

  private static boolean isWithin(String key, String outer) {
    return key.equals(outer) || key.startsWith(outer + ".");
  }

  private static String key(String... path) {
    return Arrays.stream(path)
        .map(SizeProperties::quoted)
        .collect(Collectors.joining(".", PREFIX, ""));
  }

  // Not Spark's quoting, which has changed between versions.
  private static String quoted(String name) {
    return name.matches("\\w+") ? name : "`" + name.replace("`", "``") + "`";
  }
}
