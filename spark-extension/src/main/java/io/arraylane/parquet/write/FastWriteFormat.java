package io.arraylane.parquet.write;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.interop.Errors;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Primitives;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.ArrowSizes;
import io.arraylane.type.stored.Footers;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VariantType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Parquet, with top-level lists of numbers written by us. Only the writer of one file differs, so
 * the commit protocol, partitions and buckets are Spark's.
 */
public final class FastWriteFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;
  private static final String SIZES_OPTION = "arraylane.fixedSizeLists";
  private static final Logger LOG = LoggerFactory.getLogger(FastWriteFormat.class);
  // The options that our writer follows, or that do not concern it. Spark's follows any other.
  private static final Pattern KNOWN_OPTION =
      Pattern.compile(
          "parquet\\.(compression.*|write\\.support\\.class|summary\\.metadata\\.level|enable\\.summary-metadata"
              + "|block\\.size|page\\.size|dictionary\\.page\\.size|enable\\.dictionary)");

  public static boolean serves(StructType schema) {
    return Nesting.parts(schema).stream().anyMatch(FastWriteFormat::isServed)
        && !schema.existsRecursively(type -> type instanceof VariantType);
  }

  static boolean isServed(DataType type) {
    return Primitives.isFlatList(type)
        && !(((ArrayType) type).elementType() instanceof BooleanType);
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session,
      Job job,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    OutputWriterFactory stock = super.prepareWrite(session, job, options, schema);
    Configuration conf = job.getConfiguration();
    List<String> unknown =
        conf.getValByRegex("^parquet\\.").keySet().stream()
            .filter(key -> !KNOWN_OPTION.matcher(key).matches())
            .filter(
                key ->
                    !key.equals(ParquetOutputFormat.WRITER_VERSION)
                        || ParquetOutputFormat.getWriterVersion(conf)
                            != ParquetProperties.WriterVersion.PARQUET_1_0)
            .toList();
    if (!unknown.isEmpty() || !serves(schema)) {
      LOG.info("Spark writes the lists, because of the options {}", unknown);
      return stock;
    }
    return new Writers(stock, asksForSizes(options).orElseGet(() -> folderHasSizes(job, schema)));
  }

  /** Whether the options ask for fixed-size lists in Arrow, if they say. */
  public static Optional<Boolean> asksForSizes(
      scala.collection.immutable.Map<String, String> options) {
    String value =
        new CaseInsensitiveStringMap(CollectionConverters.asJava(options)).get(SIZES_OPTION);
    if (value != null && !value.matches("(?i)true|false")) {
      throw new IllegalArgumentException(
          "The option %s is '%s', but must be true or false".formatted(SIZES_OPTION, value));
    }
    return Optional.ofNullable(value).map(Boolean::valueOf);
  }

  /**
   * Whether a file that is already there has these very sizes as Arrow's fixed-size lists. Polars
   * refuses a folder in which only some files have them. So a new folder gets none, as any later
   * append could spoil it, and an append to a folder that has them keeps them.
   */
  private static boolean folderHasSizes(Job job, StructType schema) {
    List<Integer> sizes = Arrays.stream(schema.fields()).map(ArrowFooter::sizeOf).toList();
    if (sizes.stream().allMatch(size -> size == ANY_SIZE)) {
      return false;
    }
    try {
      return Footers.ofAnyFile(FileOutputFormat.getOutputPath(job), job.getConfiguration())
          .map(file -> file.getKeyValueMetaData().get(ArrowSizes.FOOTER_KEY))
          .map(entry -> ArrowSizes.restore((StructType) Sizes.erase(schema), entry))
          .filter(
              stored ->
                  Nesting.parts(stored).stream().map(FixedArrayType::sizeOf).toList().equals(sizes))
          .isPresent();
    } catch (IOException | RuntimeException notParquet) {
      return false;
    }
  }

  @Override
  public String toString() {
    return "Parquet (lists by Arraylane)";
  }

  private static final class Writers extends OutputWriterFactory {
    private static final long serialVersionUID = 1L;

    private final OutputWriterFactory stock;
    private final boolean showsSizes;

    Writers(OutputWriterFactory stock, boolean showsSizes) {
      this.stock = stock;
      this.showsSizes = showsSizes;
    }

    @Override
    public String getFileExtension(TaskAttemptContext task) {
      return stock.getFileExtension(task);
    }

    @Override
    public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext task) {
      try {
        return new ListFileWriter(path, schema, task, showsSizes);
      } catch (IOException e) {
        throw Errors.rethrow(e);
      }
    }
  }
}
