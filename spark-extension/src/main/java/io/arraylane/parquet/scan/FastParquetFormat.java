package io.arraylane.parquet.scan;

import io.arraylane.batch.ForwardingColumn;
import io.arraylane.config.Settings;
import io.arraylane.interop.Scala;
import io.arraylane.parquet.io.BareConfiguration;
import java.util.Arrays;
import java.util.function.BiFunction;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * Parquet, with top-level lists of numbers read by us. Spark's reader serves the other columns,
 * applies the pushed filters and reports which rows it kept; we decode the lists of those rows.
 *
 * <p>The short name stays {@code parquet}: Spark consults it to push filters on nested fields.
 */
public final class FastParquetFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;

  private final ReaderMetrics metrics;

  public FastParquetFormat(ReaderMetrics metrics) {
    this.metrics = metrics;
  }

  public static boolean serves(StructType schema) {
    return Arrays.stream(schema.fields()).anyMatch(ColumnSplit::isServed)
        && ForwardingColumn.canForward(schema);
  }

  @Override
  public Option<Seq<String>> vectorTypes(
      StructType requiredSchema, StructType partitionSchema, SQLConf conf) {
    return Scala.none();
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
    BiFunction<StructType, Configuration, Function1<PartitionedFile, Iterator<InternalRow>>> stock =
        (schema, conf) ->
            new ParquetFileFormat()
                .buildReaderWithPartitionValues(
                    session, dataSchema, partitionSchema, schema, filters, options, conf);
    if (!options.get(FileFormat.OPTION_RETURNING_BATCH()).contains("true")) {
      return stock.apply(requiredSchema, hadoopConf);
    }
    ColumnSplit columns = ColumnSplit.of(requiredSchema);
    // Spark writes the schema, and the settings that resolve it, into the configuration.
    Configuration conf = new BareConfiguration(hadoopConf);
    return new SplitReader(
        columns,
        stock.apply(requiredSchema, conf),
        stock.apply(columns.others(), new BareConfiguration(hadoopConf)),
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .broadcast(new SerializableConfiguration(conf)),
        Settings.batchBytes(),
        metrics);
  }

  /** The {@code Format} of the scan's line in EXPLAIN. */
  @Override
  public String toString() {
    return "Parquet (lists by Arraylane)";
  }
}
