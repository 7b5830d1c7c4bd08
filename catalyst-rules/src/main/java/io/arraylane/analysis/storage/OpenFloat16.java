package io.arraylane.analysis.storage;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.shim.Catalogs;
import io.arraylane.type.stored.Float16Lists;
import io.arraylane.type.stored.Float16ParquetFormat;
import io.arraylane.type.stored.Footers;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedDataSource;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.datasources.CreateTempViewUsing;
import scala.Option;

/**
 * Spark's inference of a schema fails on FLOAT16, in a job that no rule can catch. So this looks at
 * one file first, and has {@link Float16ParquetFormat} infer the schema if that has any.
 */
public final class OpenFloat16 {
  private static final String PARQUET = "parquet";
  private static final String FORMAT = Float16ParquetFormat.class.getName();
  private static final TreeNodeTag<Boolean> SEEN = new TreeNodeTag<>("arraylane.lookedForFloat16");

  private OpenFloat16() {}

  /** Before resolution. */
  public static LogicalPlan rewrite(LogicalPlan node, SparkSession session) {
    if (node instanceof UnresolvedDataSource source
        && source.format().equalsIgnoreCase(PARQUET)
        && source.userSpecifiedSchema().isEmpty()
        && !source.isStreaming()
        && hasFloat16(node, source.paths().headOption(), source.options(), session)) {
      return Trees.mapFields(node, String.class, format -> FORMAT);
    } else if (node instanceof CreateTempViewUsing view
        && view.provider().equalsIgnoreCase(PARQUET)
        && view.userSpecifiedSchema().isEmpty()
        && hasFloat16(node, Scala.none(), view.options(), session)) {
      return Trees.mapFields(node, String.class, provider -> FORMAT);
    } else if (node instanceof UnresolvedRelation relation && namesFiles(relation, session)) {
      String path = relation.multipartIdentifier().last();
      if (hasFloat16(
              node, Option.apply(path), Scala.map(relation.options().asCaseSensitiveMap()), session)
          && !Catalogs.exists(session, PARQUET)
          && !session.catalog().databaseExists(PARQUET)) {
        return new UnresolvedRelation(Scala.seqOf(FORMAT, path), relation.options(), false);
      }
    }
    return node;
  }

  private static boolean namesFiles(UnresolvedRelation relation, SparkSession session) {
    return relation.multipartIdentifier().size() == 2
        && relation.multipartIdentifier().head().equalsIgnoreCase(PARQUET)
        && !relation.isStreaming()
        && session.sessionState().conf().runSQLonFile();
  }

  private static boolean hasFloat16(
      LogicalPlan node,
      Option<String> given,
      scala.collection.immutable.Map<String, String> options,
      SparkSession session) {
    Option<String> location = given.isDefined() ? given : options.get("path");
    if (location.isEmpty() || node.getTagValue(SEEN).isDefined()) {
      return false;
    }
    node.setTagValue(SEEN, true);
    Configuration conf = session.sessionState().newHadoopConfWithOptions(options);
    try {
      return Footers.ofAnyFile(new Path(location.get()), conf)
          .filter(file -> Float16Lists.areIn(file.getSchema()))
          .isPresent();
    } catch (IOException | RuntimeException sparkWillReportIt) {
      return false;
    }
  }
}
