package io.arraylane.analysis.storage;

import io.arraylane.analysis.size.ClaimedOutput;
import io.arraylane.interop.Trees;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.ArrowSizes;
import io.arraylane.type.stored.StoredSizes;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.HadoopParquetConfiguration;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Gives the columns of files and tables the sizes that their metadata claims. */
public final class RestoreStoredSizes {
  private static final TreeNodeTag<Boolean> RESTORED = new TreeNodeTag<>("arraylane.restored");

  private RestoreStoredSizes() {}

  public static LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof InsertIntoStatement insert
        && insert.table() instanceof LogicalRelation table) {
      return acceptArraysForText(insert, table);
    }
    boolean isRelation =
        node instanceof LogicalRelation || node.nodeName().equals("StreamingRelation");
    if (!isRelation || node.getTagValue(RESTORED).isDefined()) {
      return node;
    }
    List<Attribute> columns = Trees.output(node);
    StructType schema =
        new StructType(
            columns.stream()
                .map(Trees::field)
                .map(field -> Nesting.withType(field, StoredSizes.restore(field)))
                .toArray(StructField[]::new));
    StructType sized = Sizes.any(schema) ? schema : fromArrowFooter(node, schema);
    LogicalPlan relation =
        ClaimedOutput.retype(
            node,
            IntStream.range(0, columns.size())
                .mapToObj(
                    i -> ClaimedOutput.withSizes(columns.get(i), sized.fields()[i].dataType()))
                .toList());
    Optional<LogicalPlan> fromText = TextColumns.read(relation);
    if (fromText.isPresent()) {
      // The catalog shares the relation between queries, so only a copy may say that it is done.
      return fromText.get();
    }
    relation.setTagValue(RESTORED, true);
    return relation;
  }

  /** Spark then lines the query up with the declared types. {@link CheckWrites} makes the text. */
  private static LogicalPlan acceptArraysForText(
      InsertIntoStatement insert, LogicalRelation table) {
    LogicalPlan declared =
        Trees.<LogicalPlan>mapExpressions(
            table,
            each ->
                each instanceof Attribute column
                    ? StoredSizes.textType(Trees.field(column))
                        .map(type -> column.withDataType(Sizes.erase(type)))
                        .orElse(column)
                    : each);
    return declared.equals(table)
        ? insert
        : Trees.<LogicalPlan, LogicalRelation>mapFields(
            insert,
            LogicalRelation.class,
            each -> each.equals(table) ? (LogicalRelation) declared : each);
  }

  /** Like Spark's own inference, this trusts the first file. */
  private static StructType fromArrowFooter(LogicalPlan node, StructType schema) {
    if (!(node instanceof LogicalRelation relation
            && relation.relation() instanceof HadoopFsRelation files)
        || relation.catalogTable().isDefined()
        || relation.isStreaming()
        || files.fileFormat().getClass() != ParquetFileFormat.class
        || !schema.existsRecursively(type -> type instanceof ArrayType)) {
      return schema;
    }
    return Arrays.stream(files.inputFiles())
        .min(Comparator.naturalOrder())
        .map(file -> arrowEntry(files, file))
        .map(entry -> ArrowSizes.restore(schema, entry))
        .orElse(schema);
  }

  private static String arrowEntry(HadoopFsRelation files, String file) {
    Configuration conf =
        files.sparkSession().sessionState().newHadoopConfWithOptions(files.options());
    ParquetReadOptions options =
        ParquetReadOptions.builder(new HadoopParquetConfiguration(conf))
            .withMetadataFilter(ParquetMetadataConverter.SKIP_ROW_GROUPS)
            .build();
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            HadoopInputFile.fromPath(new Path(URI.create(file)), conf), options)) {
      return reader.getFileMetaData().getKeyValueMetaData().get(ArrowSizes.FOOTER_KEY);
    } catch (IOException | RuntimeException theScanWillReportIt) {
      return null;
    }
  }
}
