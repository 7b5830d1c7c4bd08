package io.arraylane.testing;

import io.arraylane.type.stored.ArrowSizes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Base64;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;

/** Parquet files of one column, {@code v}, with a size in their metadata. */
public final class SizedFiles {
  public static final String SPARK_KEY = "org.apache.spark.sql.parquet.row.metadata";

  /** Whose metadata holds the size. */
  public enum Writer {
    ARROW,
    FIRST_FORMAT,
    OURS
  }

  private static final Map<Writer, String> MIXED = new EnumMap<>(Writer.class);

  private SizedFiles() {}

  /** A folder that holds [1, 2, 2] in partition p=1, and [3, 4] in p=2. Leave it unchanged. */
  public static String mixed(Writer writer) {
    return MIXED.computeIfAbsent(
        writer,
        unused -> {
          Path folder = TestSpark.newFolder();
          partition(folder.resolve("p=1"), writer, "[1, 2, 2]", 3);
          partition(folder.resolve("p=2"), writer, "[3, 4]", 2);
          return folder.toString();
        });
  }

  private static void partition(Path folder, Writer writer, String list, int size) {
    if (writer == Writer.OURS) {
      TestSpark.newSession()
          .sql("SELECT '%s'::FLOAT[%d] AS v".formatted(list, size))
          .write()
          .parquet(folder.toString());
      return;
    }
    try {
      Files.createDirectory(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    write(
        folder.resolve("data.parquet").toString(),
        list + "::FLOAT[]",
        writer == Writer.ARROW
            ? Map.of(ArrowSizes.FOOTER_KEY, arrowEntry(size))
            : Map.of(SPARK_KEY, firstFormatEntry(size)));
  }

  /** One row, whose value is in DuckDB's SQL. */
  public static void write(String file, String value, Map<String, String> footer) {
    String entries =
        footer.entrySet().stream()
            .map(entry -> "'%s': '%s'".formatted(entry.getKey(), entry.getValue()))
            .collect(Collectors.joining(", "));
    try (Connection duck = DuckDb.connect()) {
      DuckDb.lines(
          duck,
          "COPY (SELECT %s AS v) TO '%s' (FORMAT parquet, KV_METADATA {%s})"
              .formatted(value, file, entries));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Arrow's schema of nested fixed-size lists, outermost first. */
  public static String arrowEntry(int... sizes) {
    Field field = Field.nullable("item", ArrowType.Null.INSTANCE);
    for (int i = sizes.length - 1; i >= 0; i--) {
      field =
          new Field("v", FieldType.nullable(new ArrowType.FixedSizeList(sizes[i])), List.of(field));
    }
    return Base64.getEncoder().encodeToString(new Schema(List.of(field)).serializeAsMessage());
  }

  /** Spark's schema of a list of floats, with the key that version 0.1.0 wrote. */
  public static String firstFormatEntry(int size) {
    return new StructType()
        .add(
            "v",
            DataTypes.createArrayType(DataTypes.FloatType),
            true,
            new MetadataBuilder().putLong("arrow.fixed-size-list.size", size).build())
        .json();
  }

  /** What {@code typeof} says of a whole row. */
  public static String typeOf(Dataset<Row> rows) {
    return rows.selectExpr("typeof(struct(*))").first().getString(0);
  }
}
