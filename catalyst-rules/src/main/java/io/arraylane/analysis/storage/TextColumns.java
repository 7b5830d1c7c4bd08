package io.arraylane.analysis.storage;

import io.arraylane.function.cast.TextCasts;
import io.arraylane.interop.Trees;
import io.arraylane.shim.FileRelations;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import io.arraylane.type.stored.StoredSizes;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.csv.CSVFileFormat;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;

/** Reads the arrays that a relation holds as text. */
final class TextColumns {
  private TextColumns() {}

  /** A changed copy, or nothing if the relation has no such columns. */
  static Optional<LogicalPlan> read(LogicalPlan relation) {
    return Optional.of(rewrite(relation)).filter(read -> !read.fastEquals(relation));
  }

  private static LogicalPlan rewrite(LogicalPlan relation) {
    if (!(relation instanceof LogicalRelation source)) {
      // A stream reads each of its batches through a relation, which comes this way in its turn.
      return asArrays(relation, column -> true);
    }
    LogicalPlan parsed =
        source.relation() instanceof HadoopFsRelation files && !FileRelations.readsArchives(files)
            ? throughOurFormat(source, files)
            : source;
    List<Attribute> stored = Trees.output(parsed);
    if (stored.stream().noneMatch(column -> textType(column).isPresent())) {
      return parsed;
    }
    // What is left is not in the cells of a CSV file: a partition's value, for one.
    return Trees.mapColumns(
        Trees.mapExpressions(
            parsed, each -> each instanceof Attribute column ? withoutTextType(column) : each),
        (i, column) ->
            textType(stored.get(i))
                .<Expression>map(
                    type -> Trees.alias(TextCasts.read(column, type), Trees.field(column)))
                .orElse(column));
  }

  private static LogicalPlan throughOurFormat(LogicalRelation source, HadoopFsRelation files) {
    Class<?> format = files.fileFormat().getClass();
    if (format == JsonFileFormat.class && Sizes.any(source.schema())) {
      return over(
          source, FileRelations.withFormat(files, new JsonWithArrayText(), files.dataSchema()));
    } else if (format != CSVFileFormat.class) {
      return source;
    }
    List<String> partitions = List.of(files.partitionSchema().fieldNames());
    LogicalPlan arrays = asArrays(source, column -> !partitions.contains(column.name()));
    if (arrays.equals(source)) {
      return source;
    }
    StructType cells = files.dataSchema();
    DataType parsed =
        Nesting.mapParts(cells, (i, type) -> StoredSizes.textType(cells.fields()[i]).orElse(type));
    return over(arrays, FileRelations.withFormat(files, new CsvWithArrays(), (StructType) parsed));
  }

  private static LogicalPlan over(LogicalPlan source, HadoopFsRelation files) {
    return Trees.<LogicalPlan, BaseRelation>mapFields(source, BaseRelation.class, old -> files);
  }

  private static LogicalPlan asArrays(LogicalPlan relation, Predicate<Attribute> isWanted) {
    return Trees.mapExpressions(
        relation,
        each ->
            each instanceof Attribute column && isWanted.test(column)
                ? textType(column)
                    .map(type -> withoutTextType(column).withDataType(type.asNullable()))
                    .orElse(column)
                : each);
  }

  private static Optional<DataType> textType(Attribute column) {
    return StoredSizes.textType(Trees.field(column));
  }

  private static Attribute withoutTextType(Attribute column) {
    return column.withMetadata(
        new MetadataBuilder()
            .withMetadata(column.metadata())
            .remove(StoredSizes.TEXT_TYPE)
            .build());
  }
}
