package io.arraylane.vectorindex.table;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.parquet.decode.ListFile;
import io.arraylane.shim.DeltaLake;
import io.arraylane.shim.DeltaTable;
import io.arraylane.type.stored.FileHints;
import io.arraylane.vectorindex.format.DataFile;
import io.arraylane.vectorindex.format.HadoopFolder;
import io.arraylane.vectorindex.format.IndexFolder;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.spark.Partition;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.FileSourceMetadataAttribute;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/** A folder of Parquet files, or a Delta table. */
record FileTable(
    LogicalRelation relation, HadoopFsRelation files, String id, Path root, Configuration conf)
    implements IndexableTable {
  private static final String ROW_INDEX = ParquetFileFormat.ROW_INDEX();

  static Optional<IndexableTable> of(LogicalRelation relation, SparkSession session) {
    if (!(relation.relation() instanceof HadoopFsRelation files)) {
      return Optional.empty();
    }
    Optional<DeltaTable> delta = DeltaTable.of(files);
    Optional<Path> root =
        delta
            .map(DeltaTable::folder)
            .or(() -> rootOf(relation, files).filter(any -> isPlainParquet(files)));
    return root.map(
        path ->
            new FileTable(
                relation,
                files,
                delta.map(DeltaTable::id).orElse(""),
                path,
                session.sessionState().newHadoopConfWithOptions(files.options())));
  }

  private static boolean isPlainParquet(HadoopFsRelation files) {
    return FileHints.isPlainParquet(files.fileFormat());
  }

  private static Optional<Path> rootOf(LogicalRelation relation, HadoopFsRelation files) {
    Seq<Path> roots = files.location().rootPaths();
    return Scala.optional(relation.catalogTable())
        .flatMap(table -> Scala.optional(table.storage().locationUri()))
        .map(Path::new)
        .or(() -> roots.size() == 1 ? Optional.of(roots.head()) : Optional.empty());
  }

  @Override
  public IndexFolder folder() {
    return new HadoopFolder(root, conf);
  }

  @Override
  public Optional<String> columnId(Attribute column) {
    return Arrays.stream(files.dataSchema().fields())
        .filter(field -> field.name().equals(column.name()))
        .findFirst()
        .map(field -> DeltaLake.asStored(files.fileFormat(), new StructType().add(field)))
        .map(stored -> stored.fields()[0])
        .map(
            field ->
                id.isEmpty() && ParquetUtils.hasFieldId(field)
                    ? field.name() + "#" + ParquetUtils.getFieldId(field)
                    : field.name());
  }

  @Override
  public Optional<String> obstacle() {
    if (conf.get(DecryptionPropertiesFactory.CRYPTO_FACTORY_CLASS_PROPERTY_NAME) != null) {
      return Optional.of("its files may be encrypted, and the index would not be");
    } else if (Trees.output(relation).stream()
        .anyMatch(column -> column.name().equalsIgnoreCase(ListFile.ROW_INDEX))) {
      return Optional.of("it has a column named " + ListFile.ROW_INDEX);
    }
    return id.isEmpty() ? Optional.empty() : DeltaLake.unknownIn(files.fileFormat());
  }

  @Override
  public Positioned withPositions(boolean forBuild) {
    LogicalRelation all = relation.withMetadataColumns();
    Optional<Attribute> metadata =
        Trees.output(all).stream()
            .filter(column -> FileSourceMetadataAttribute.isValid(column.metadata()))
            .filter(
                column ->
                    column.dataType() instanceof StructType struct
                        && struct.getFieldIndex(ROW_INDEX).isDefined())
            .findFirst();
    if (metadata.isPresent()) {
      int field = ((StructType) metadata.get().dataType()).fieldIndex(ROW_INDEX);
      return new Positioned(
          copy(Trees.output(all), files.dataSchema(), forBuild),
          new GetStructField(metadata.get(), field, Option.apply(ROW_INDEX)));
    }
    // Delta hides the row index unless it needs that itself. Spark's reader fills this column.
    StructField position =
        DataTypes.createStructField(ListFile.ROW_INDEX, DataTypes.LongType, true);
    List<Attribute> columns = Trees.output(relation);
    columns.add(DataTypeUtils.toAttribute(position));
    return new Positioned(
        copy(columns, files.dataSchema().add(position), forBuild), columns.get(columns.size() - 1));
  }

  private LogicalPlan copy(List<Attribute> columns, StructType dataSchema, boolean isStrict) {
    scala.collection.immutable.Map<String, String> options = files.options();
    if (isStrict) {
      options = options.updated("ignoreCorruptFiles", "false");
      options = options.updated("ignoreMissingFiles", "false");
    }
    HadoopFsRelation changed =
        new HadoopFsRelation(
            files.location(),
            files.partitionSchema(),
            dataSchema,
            files.bucketSpec(),
            files.fileFormat(),
            options,
            files.sparkSession());
    return Trees.<LogicalPlan, Seq>mapFields(
        Trees.<LogicalPlan, HadoopFsRelation>mapFields(
            relation, HadoopFsRelation.class, old -> changed),
        Seq.class,
        old -> Scala.seq(columns));
  }

  @Override
  public Optional<List<TableSplit>> splits(Partition partition, Attribute column) {
    return partition instanceof FilePartition some
        ? Optional.of(Arrays.stream(some.files()).map(each -> split(some, each)).toList())
        : Optional.empty();
  }

  private TableSplit split(FilePartition partition, PartitionedFile split) {
    return new TableSplit(
        new DataFile(
            relative(split.toPath()),
            split.fileSize(),
            id.isEmpty() ? split.modificationTime() : 0),
        split.toPath().toString(),
        IndexableTable.digest(DeltaTable.deletes(split)),
        split.start(),
        split.length(),
        new FilePartition(partition.index(), new PartitionedFile[] {split}));
  }

  private String relative(Path file) {
    String folder = root.toUri().getPath().replaceFirst("/*$", "/");
    String path = file.toUri().getPath();
    return path.startsWith(folder) && authority(file).equals(authority(root))
        ? path.substring(folder.length())
        : file.toString();
  }

  private static String authority(Path path) {
    return Objects.toString(path.toUri().getAuthority(), "");
  }
}
