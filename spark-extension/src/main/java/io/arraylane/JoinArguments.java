package io.arraylane;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.xxhash64;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.VariantType;

/** What the joins share: checks of their arguments, and names that cannot clash. */
final class JoinArguments {
  private static final String SUFFIX = "_right";

  private JoinArguments() {}

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  static double checkedRecall(double recall) {
    require(
        recall > 0 && recall <= 1,
        "recall must be above 0 and at most 1, such as 0.95, but is " + recall);
    return recall;
  }

  /** The name as the rows spell it. */
  static String columnName(String parameter, String name, Dataset<?> rows) {
    List<String> columns = List.of(rows.columns());
    List<String> found =
        columns.stream()
            .filter(each -> name.equals(each) || name.equals(QuotingUtils.quoteIdentifier(each)))
            .toList();
    if (found.isEmpty()) {
      found = columns.stream().filter(name::equalsIgnoreCase).toList();
    }
    require(found.size() == 1, "%s: '%s' must name one of %s".formatted(parameter, name, columns));
    return found.get(0);
  }

  static String vectorName(String name, Dataset<?> rows) {
    String found = columnName("vector", name, rows);
    DataType type = rows.schema().apply(found).dataType();
    require(
        type instanceof ArrayType || type instanceof BinaryType,
        "vector: '%s' must be an array of numbers or BINARY, but is %s"
            .formatted(found, type.simpleString()));
    return found;
  }

  /** The column of exactly this name, dots and all. */
  static Column named(String name) {
    return col(QuotingUtils.quoteIdentifier(name));
  }

  static boolean isAmong(String name, List<String> names) {
    return names.stream().anyMatch(name::equalsIgnoreCase);
  }

  /** A new name for each right column that has a namesake on the left. */
  static Map<String, String> suffixed(Dataset<?> left, Dataset<?> right) {
    List<String> clashing = List.of(left.columns());
    List<String> taken = new ArrayList<>(clashing);
    taken.addAll(List.of(right.columns()));
    Map<String, String> names = new LinkedHashMap<>();
    for (String name : right.columns()) {
      if (isAmong(name, clashing)) {
        String unused = name;
        while (isAmong(unused, taken)) {
          unused += SUFFIX;
        }
        taken.add(unused);
        names.put(name, unused);
      }
    }
    return names;
  }

  /** Of the columns that Spark can hash, and that have a name of their own. */
  static Column rowHash(Dataset<?> rows) {
    List<String> names = List.of(rows.columns());
    Stream<Column> hashable =
        Arrays.stream(rows.schema().fields())
            .filter(
                field ->
                    !field
                        .dataType()
                        .existsRecursively(
                            type -> type instanceof MapType || type instanceof VariantType))
            .map(StructField::name)
            .filter(name -> names.stream().filter(name::equalsIgnoreCase).count() == 1)
            .map(JoinArguments::named);
    return xxhash64(Stream.concat(Stream.of(lit(0)), hashable).toArray(Column[]::new));
  }
}
