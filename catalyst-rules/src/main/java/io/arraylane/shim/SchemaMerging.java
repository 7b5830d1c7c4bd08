package io.arraylane.shim;

import java.io.Serializable;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.SchemaMergeUtils;
import org.apache.spark.sql.types.StructType;
import scala.Function3;
import scala.Function4;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Spark's job that merges the schemas of files. Newer Sparks give its reader a fourth argument. */
public final class SchemaMerging {
  private static final String MERGE = "mergeSchemasInParallel";

  /** Runs in a task. */
  public interface Reader extends Serializable {
    Seq<StructType> schemas(Seq<FileStatus> files, Configuration conf, boolean ignoresCorruptFiles);
  }

  private SchemaMerging() {}

  @SuppressWarnings("unchecked")
  public static Option<StructType> merge(
      SparkSession session, Map<String, String> options, Seq<FileStatus> files, Reader reader) {
    boolean takesFour =
        Arrays.stream(SchemaMergeUtils.class.getMethods())
            .anyMatch(
                method -> Arrays.asList(method.getParameterTypes()).contains(Function4.class));
    Object function =
        takesFour
            ? (Function4<Seq<FileStatus>, Configuration, Boolean, Boolean, Seq<StructType>>
                    & Serializable)
                (some, conf, ignoresCorrupt, ignoresMissing) ->
                    reader.schemas(some, conf, ignoresCorrupt)
            : (Function3<Seq<FileStatus>, Configuration, Boolean, Seq<StructType>> & Serializable)
                reader::schemas;
    return (Option<StructType>)
        Members.callStatic(SchemaMergeUtils.class, MERGE, session, options, files, function);
  }
}
