package io.arraylane.parquet.scan;

import io.arraylane.batch.ForwardingColumn;
import io.arraylane.interop.Scala;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.parquet.io.BareConfiguration;
import io.arraylane.parquet.io.LentFiles;
import io.arraylane.shim.DeltaLake;
import io.arraylane.shim.PushedFilters;
import io.arraylane.shim.SparkVersions;
import io.arraylane.type.stored.Float16ParquetFormat;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * Parquet or Delta, with lists of numbers read by us. The scan's own format serves the other
 * columns, applies the pushed filters and reports which rows it kept; we decode those rows' lists.
 *
 * <p>The short name stays {@code parquet}: Spark consults it to push filters on nested fields.
 */
public final class FastParquetFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;

  private final ParquetFileFormat format;
  private final boolean readsLists;
  private final ReaderMetrics metrics;

  /** Without {@code readsLists}, it only keeps Spark from misreading them. */
  public FastParquetFormat(ParquetFileFormat format, boolean readsLists, ReaderMetrics metrics) {
    this.format = format;
    this.readsLists = readsLists;
    this.metrics = metrics;
  }

  public static boolean serves(StructType schema) {
    return ColumnSplit.holdsOurLists(schema) && ForwardingColumn.canForward(schema);
  }

  public boolean readsLists() {
    return readsLists;
  }

  @Override
  public Option<Seq<String>> vectorTypes(
      StructType requiredSchema, StructType partitionSchema, SQLConf conf) {
    return readsLists || mayReadByRow()
        ? Scala.none()
        : format.vectorTypes(requiredSchema, partitionSchema, conf);
  }

  /** A file whose lists only we can read may have other columns in an encoding that Spark lacks. */
  private boolean mayReadByRow() {
    return !SparkVersions.readsByteStreamSplit()
        && (format instanceof Float16ParquetFormat || (readsLists && !DeltaLake.isFormat(format)));
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoopConf) {
    LentFiles.register(hadoopConf);
    ColumnSplit columns = ColumnSplit.of(requiredSchema, ListFile.ROW_INDEX, true);
    // Spark writes the schema, and the settings that resolve it, into the configuration.
    Configuration conf = new BareConfiguration(hadoopConf);
    StructType byRow = readsLists ? columns.others() : requiredSchema;
    SplitReader.Stock stock =
        new SplitReader.Stock(
            format.buildReaderWithPartitionValues(
                session, dataSchema, partitionSchema, requiredSchema, filters, options, conf),
            DeltaLake.asStored(format, requiredSchema),
            readsLists
                ? format.buildReaderWithPartitionValues(
                    session,
                    dataSchema,
                    partitionSchema,
                    columns.others(),
                    filters,
                    options.updated(FileFormat.OPTION_RETURNING_BATCH(), "true"),
                    new BareConfiguration(hadoopConf))
                : null,
            DeltaLake.asStored(format, columns.others()),
            DeltaLake.asStored(format, columns.lists()),
            mayReadByRow()
                ? SparkRowReader.of(
                    byRow,
                    partitionSchema,
                    partitions ->
                        format.buildReaderWithPartitionValues(
                            session,
                            dataSchema,
                            partitions,
                            byRow,
                            filters,
                            options.updated(FileFormat.OPTION_RETURNING_BATCH(), "false"),
                            new BareConfiguration(hadoopConf)))
                : null,
            PushedFilters.of(format, filters, session.sessionState().conf()),
            columns.others().length() == 1
                && partitionSchema.isEmpty()
                && !DeltaLake.isFormat(format));
    return new SplitReader(
        columns,
        stock,
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .broadcast(new SerializableConfiguration(conf)),
        options.get(FileFormat.OPTION_RETURNING_BATCH()).contains("true"),
        new FileSourceOptions(options).ignoreCorruptFiles(),
        metrics);
  }

  @Override
  public boolean isSplitable(SparkSession session, Map<String, String> options, Path path) {
    return format.isSplitable(session, options, path);
  }

  @Override
  public Seq<StructField> metadataSchemaFields() {
    return format.metadataSchemaFields();
  }

  @Override
  public Map<String, Function1<PartitionedFile, Object>> fileConstantMetadataExtractors() {
    return format.fileConstantMetadataExtractors();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof FastParquetFormat ours && format.equals(ours.format);
  }

  @Override
  public int hashCode() {
    return format.hashCode();
  }

  /** The {@code Format} of the scan's line in EXPLAIN. */
  @Override
  public String toString() {
    return format + (readsLists ? " (lists by Arraylane)" : "");
  }
}
