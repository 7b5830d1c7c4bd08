package io.arraylane.type.stored;

import io.arraylane.interop.Trees;
import io.arraylane.shim.Streams;
import io.arraylane.type.Nesting;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Tells bare files, whose sizes are hints, from tables, whose sizes bind. */
public final class FileHints {
  /** On a relation whose reader was given a schema. */
  public static final TreeNodeTag<Boolean> SCHEMA_GIVEN =
      new TreeNodeTag<>("arraylane.schemaGiven");

  /** The same, among the options of a relation that only a running command builds. */
  public static final String SCHEMA_GIVEN_OPTION = "arraylane.schema-given";

  private static final TreeNodeTag<String> ARROW_ENTRY = new TreeNodeTag<>("arraylane.arrowEntry");

  private FileHints() {}

  /** Whether the name is that of the one format whose files hold sizes. */
  public static boolean isParquet(String provider) {
    return provider.toLowerCase(Locale.ROOT).contains("parquet");
  }

  /** Whether the format gives Parquet files no other meaning than Spark's own does. */
  public static boolean isPlainParquet(FileFormat format) {
    return format.getClass() == ParquetFileFormat.class || format instanceof Float16ParquetFormat;
  }

  /** Whether the relation reads files for which no catalog or log holds a schema. */
  public static boolean areBareFiles(LogicalPlan node) {
    if (node instanceof LogicalRelation relation) {
      return relation.relation() instanceof HadoopFsRelation files
          && files.location() instanceof PartitioningAwareFileIndex
          && !relation.catalogTable().exists(table -> table.schema().nonEmpty());
    } else if (node instanceof DataSourceV2Relation relation) {
      return relation.table() instanceof FileTable;
    }
    return Streams.source(node)
        .filter(source -> source.catalogTable().isEmpty())
        .map(DataSource::providingClass)
        .filter(FileFormat.class::isAssignableFrom)
        .isPresent();
  }

  /**
   * The columns of a relation, with the sizes that it declares or hints at. Arrow's footer beats
   * our keys, as a writer that changes a column's size renews the one and copies the other.
   */
  public static StructType of(LogicalPlan relation) {
    StructType keyed =
        new StructType(
            Trees.output(relation).stream()
                .map(Trees::field)
                .map(field -> Nesting.withType(field, StoredSizes.hinted(field)))
                .toArray(StructField[]::new));
    if (!(relation instanceof LogicalRelation scan
            && scan.relation() instanceof HadoopFsRelation files)
        || !areBareFiles(relation)
        || relation.isStreaming()
        || relation.getTagValue(SCHEMA_GIVEN).isDefined()
        || files.options().contains(SCHEMA_GIVEN_OPTION)
        || !isPlainParquet(files.fileFormat())
        || !Nesting.holdsLists(keyed)) {
      return keyed;
    }
    if (relation.getTagValue(ARROW_ENTRY).isEmpty()) {
      // Like Spark's own inference, this trusts the first file.
      relation.setTagValue(
          ARROW_ENTRY,
          Arrays.stream(files.inputFiles())
              .min(Comparator.naturalOrder())
              .map(file -> arrowEntry(files, file))
              .orElse(""));
    }
    String entry = relation.getTagValue(ARROW_ENTRY).get();
    return entry.isEmpty() ? keyed : ArrowSizes.restore(keyed, entry);
  }

  private static String arrowEntry(HadoopFsRelation files, String file) {
    Configuration conf =
        files.sparkSession().sessionState().newHadoopConfWithOptions(files.options());
    Path path = new Path(URI.create(file));
    try {
      return Footers.of(path.getFileSystem(conf).getFileStatus(path), conf)
          .getKeyValueMetaData()
          .get(ArrowSizes.FOOTER_KEY);
    } catch (IOException | RuntimeException theScanWillReportIt) {
      return null;
    }
  }
}
