package io.arraylane.type.stored;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import io.arraylane.shim.SchemaMerging;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/** Parquet, for files with FLOAT16 in them. Only the inference of the schema differs. */
public final class Float16ParquetFormat extends ParquetFileFormat {
  private static final long serialVersionUID = 1L;

  @Override
  public Option<StructType> inferSchema(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      Seq<FileStatus> files) {
    SQLConf settings = session.sessionState().conf();
    List<FileStatus> chosen =
        Scala.list(files).stream()
            .filter(file -> Footers.isData(file.getPath()))
            .sorted(Comparator.comparing(file -> file.getPath().toString()))
            .limit(new ParquetOptions(options, settings).mergeSchema() ? Long.MAX_VALUE : 1)
            .toList();
    return SchemaMerging.merge(session, options, Scala.seq(chosen), new Schemas());
  }

  private record Schemas() implements SchemaMerging.Reader {
    @Override
    public Seq<StructType> schemas(
        Seq<FileStatus> files, Configuration conf, boolean ignoresCorruptFiles) {
      List<StructType> schemas = new ArrayList<>();
      for (FileStatus file : Scala.list(files)) {
        try {
          schemas.add(
              new ParquetToSparkSchemaConverter(SQLConf.get())
                  .convert(Float16Lists.asFloats(Footers.of(file, conf).getSchema())));
        } catch (IOException | RuntimeException e) {
          if (!ignoresCorruptFiles) {
            throw Errors.rethrow(e);
          }
        }
      }
      return Scala.seq(schemas);
    }
  }
}
