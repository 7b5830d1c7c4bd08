package io.arraylane.shim;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;
import scala.Some;
import scala.Tuple2;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Delta Lake, which may be absent. TableFormatsTest takes each path through here. */
public final class DeltaLake {
  private static final String PACKAGE = "org.apache.spark.sql.delta.";
  private static final String SOURCE = PACKAGE + "sources.DeltaDataSource";
  // None of these gives a list's stored values another meaning.
  private static final Set<String> READER_FEATURES =
      Set.of(
          "columnMapping",
          "deletionVectors",
          "timestampNtz",
          "typeWidening",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantType",
          "variantShredding",
          "catalogManaged",
          "catalogOwned");

  private DeltaLake() {}

  /** Whether the format is the one through which Delta reads its files. */
  public static boolean isFormat(FileFormat format) {
    return format.getClass().getName().equals(PACKAGE + "DeltaParquetFileFormat");
  }

  /** Why only Delta itself may read through its format, if that is so. */
  public static Optional<String> unknownIn(FileFormat format) {
    if (!Members.has(format.getClass(), "prepareSchemaForRead")
        || !Members.has(format.getClass(), "protocol")) {
      return Optional.of("this version of Delta is unknown");
    }
    return Scala.list(
            (scala.collection.Iterable<?>)
                Members.call(Members.call(format, "protocol"), "readerFeatureNames"))
        .stream()
        .filter(feature -> !READER_FEATURES.contains(feature.toString().replace("-preview", "")))
        .findFirst()
        .map(feature -> "Delta's feature %s is unknown".formatted(feature));
  }

  /** The columns under the names and ids that the format's files have for them. */
  public static StructType asStored(FileFormat format, StructType columns) {
    return isFormat(format)
        ? (StructType) Members.call(format, "prepareSchemaForRead", columns)
        : columns;
  }

  public static boolean isProvider(String provider) {
    return provider.equalsIgnoreCase("delta");
  }

  public static boolean isTable(Table table) {
    return Members.isA(table, PACKAGE + "catalog.DeltaTableV2");
  }

  /** A table as a write finds it. One that does not exist yet has no columns. */
  public record Target(String name, StructType schema) {}

  /** The table that {@code save(path)} writes into, if it will keep its schema. */
  public static Optional<Target> keptBy(SaveIntoDataSourceCommand save, SparkSession session) {
    boolean keepsSchema =
        save.mode() == SaveMode.Append
            || (save.mode() == SaveMode.Overwrite && !overwritesSchema(save.options()));
    return Members.isA(save.dataSource(), SOURCE) && keepsSchema
        ? Scala.optional(save.options().get("path"))
            .map(path -> at(save.dataSource(), session, new Path(path), save.options()))
        : Optional.empty();
  }

  /** The same for {@code mode("overwrite").saveAsTable}, which to Delta is no REPLACE TABLE. */
  public static Optional<Target> keptBy(ReplaceTableAsSelect replace, SparkSession session) {
    return replace.name() instanceof ResolvedIdentifier name
            && isSaveAsTable(replace)
            && !overwritesSchema(replace.writeOptions())
        ? Catalogs.find(name.catalog(), name.identifier()).flatMap(table -> target(table, session))
        : Optional.empty();
  }

  /** The same for a stream. */
  @SuppressWarnings("unchecked")
  public static Optional<Target> keptBy(WriteToStream stream, SparkSession session) {
    Object sink = stream.sink();
    if (!Members.isA(sink, PACKAGE + "sources.DeltaSink")
        || (Boolean) Members.call(sink, "canOverwriteSchema")) {
      return Optional.empty();
    } else if (stream.catalogTable().isDefined()) {
      return Catalogs.find(session, stream.catalogTable().get().identifier())
          .flatMap(table -> target(table, session));
    }
    Map<String, String> options =
        (Map<String, String>) Members.call(Members.call(sink, "options"), "options");
    return Optional.of(at(sink, session, new Path(options.apply("path")), options));
  }

  private static Optional<Target> target(Table table, SparkSession session) {
    if (!isTable(table)) {
      return Optional.empty();
    }
    return Optional.of(
        ((Option<?>) Members.call(table, "catalogTable")).isDefined()
            ? new Target(table.name(), CatalogV2Util.v2ColumnsToStructType(table.columns()))
            : at(
                table,
                session,
                (Path) Members.call(table, "path"),
                Scala.map(Collections.emptyMap())));
  }

  /**
   * The table at exactly this path, as Delta's writes find it. Its reads would take {@code
   * t/_rejects} for a partition of {@code t}, and {@code t@v2} for a version of it.
   *
   * @param library any object of Delta's, whose class loader finds the rest
   */
  private static Target at(
      Object library, SparkSession session, Path path, Map<String, String> options) {
    Class<?> log = Members.load(library, PACKAGE + "DeltaLog");
    Object snapshot =
        ((Tuple2<?, ?>) Members.callStatic(log, "forTableWithSnapshot", session, path, options))
            ._2();
    return new Target("delta.`%s`".formatted(path), (StructType) Members.call(snapshot, "schema"));
  }

  /** A MERGE with a change to the schema that it evolves its target to, given its source. */
  public static LogicalPlan mapEvolvedSchema(
      LogicalPlan command, BiFunction<StructType, LogicalPlan, StructType> change) {
    if (!Members.isA(command, PACKAGE + "commands.MergeIntoCommand")
        || !(Members.call(command, "migratedSchema") instanceof Some<?> schema)) {
      return command;
    }
    StructType changed =
        change.apply((StructType) schema.get(), (LogicalPlan) Members.call(command, "source"));
    return changed.equals(schema.get())
        ? command
        : (LogicalPlan) Members.copy(command, "migratedSchema", Option.apply(changed));
  }

  /**
   * An UPDATE or MERGE that is ready to run, with each value changed, given the column that it is
   * for. By then Delta has turned an assignment to a struct's field into one to its column.
   */
  @SuppressWarnings("unchecked")
  public static LogicalPlan mapAssignments(
      LogicalPlan command, BiFunction<Attribute, Expression, Expression> change) {
    if (Members.isA(command, PACKAGE + "commands.UpdateCommand")) {
      List<Attribute> columns = targetColumns(command);
      List<Expression> values =
          Scala.list((Seq<Expression>) Members.call(command, "updateExpressions"));
      List<Expression> changed =
          IntStream.range(0, values.size())
              .mapToObj(i -> change.apply(columns.get(i), values.get(i)))
              .toList();
      return changed.equals(values)
          ? command
          : (LogicalPlan) Members.copy(command, "updateExpressions", Scala.seq(changed));
    } else if (Members.isA(command, PACKAGE + "commands.MergeIntoCommand")) {
      List<Attribute> columns = targetColumns(command);
      return Trees.mapExpressions(
          command, clause -> Trees.up(clause, each -> mapAction(each, columns, change)));
    }
    return command;
  }

  /** Commits a change to the table's schema. No public API can change a field's metadata. */
  public static void changeSchema(Table table, UnaryOperator<StructType> change) {
    Object transaction = Members.call(table, "startTransaction", Scala.none());
    Object metadata = Members.call(transaction, "metadata");
    StructType before = (StructType) Members.call(metadata, "schema");
    StructType after = change.apply(before);
    if (!after.equals(before)) {
      Members.call(
          transaction,
          "updateMetadata",
          Members.copy(metadata, "schemaString", after.json()),
          /* ignoreDefaultProperties */ false);
      Members.call(
          transaction,
          "commit",
          Scala.seqOf(),
          Members.create(table, PACKAGE + "DeltaOperations$UpdateSchema", before, after));
    }
  }

  @SuppressWarnings("unchecked")
  private static Expression mapAction(
      Expression node,
      List<Attribute> columns,
      BiFunction<Attribute, Expression, Expression> change) {
    if (!Members.isA(node, "org.apache.spark.sql.catalyst.plans.logical.DeltaMergeAction")) {
      return node;
    }
    String name = ((Seq<String>) Members.call(node, "targetColNameParts")).head();
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst()
        .map(column -> Trees.mapChildren(node, value -> change.apply(column, value)))
        .orElse(node);
  }

  private static List<Attribute> targetColumns(LogicalPlan command) {
    return Trees.output((LogicalPlan) Members.call(command, "target"));
  }

  private static boolean overwritesSchema(Map<String, String> written) {
    CaseInsensitiveStringMap options =
        new CaseInsensitiveStringMap(CollectionConverters.asJava(written));
    return Boolean.parseBoolean(options.get("overwriteSchema"))
        && !options.containsKey("replaceWhere");
  }

  /** Spark says so since 4.1. Before that, Delta too can tell only by its caller. */
  private static boolean isSaveAsTable(ReplaceTableAsSelect replace) {
    return replace.writeOptions().contains("__v1_save_as_table_overwrite")
        || (org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("4.0.")
            && StackWalker.getInstance()
                .walk(
                    frames ->
                        frames.anyMatch(
                            frame ->
                                frame
                                    .getClassName()
                                    .equals("org.apache.spark.sql.classic.DataFrameWriter"))));
  }
}
