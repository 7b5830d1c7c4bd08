package io.arraylane.dedup;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.min;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.apache.spark.sql.functions.when;

import io.arraylane.interop.Columns;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Singletons;
import io.arraylane.interop.Trees;
import io.arraylane.plan.DuplicateInput;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Slice;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * The input, computed once, with a position for each row. Everything else works on positions.
 *
 * <p>An earlier row has a smaller position. A fixed number of tasks read the rows, and a position's
 * remainder by that number is the task that reads its row. So {@link Records#byKey} brings a record
 * about a row to that task, and the rows themselves never move again.
 */
final class OrderedRows {
  // A rank has 33 bits for a row's place in a sorted partition, and a position must fit in a long.
  private static final int MAX_SORT_TASKS = 1 << 14;
  private static final int SORTED_ROW_BYTES = 100;
  private static final long ALREADY_REMOVED = -1;

  final Cluster cluster;
  final int tasks;
  final long count;

  private final Seq<Attribute> layout;
  private final JavaRDD<UnsafeRow> rows;

  /**
   * Each row's position, the position of its first exact copy or {@link #ALREADY_REMOVED}, and its
   * id.
   */
  private final JavaRDD<long[]> places;

  /** Runs the child, and sorts the rows' keys. */
  OrderedRows(SparkPlan child, DuplicateInput input, SparkSession session) {
    cluster = Cluster.of(session.sparkContext());
    Attribute id = attribute("id", DataTypes.LongType);
    Attribute digest = attribute("digest", DataTypes.BinaryType);
    layout = Scala.seq(Stream.concat(Stream.of(id, digest), Trees.output(child).stream()).toList());
    StoredRows stored = store(child, input);
    count = stored.rows();
    int wanted = Math.min(Cluster.MAX_BUCKETS / 2, cluster.tasksFor((double) stored.bytes()));
    List<Slice> slices = count == 0 ? List.of(stored.all()) : stored.all().split(wanted);
    tasks = slices.size();
    rows = stored.scan(slices).toJavaRDD();
    places = Records.byKey(places(id, digest, input, session), 3, tasks).rdd();
  }

  /** The rows that may be kept: they are not known to be removed, nor a copy of an earlier row. */
  JavaRDD<long[]> originals() {
    return places.filter(place -> place[1] == place[0]);
  }

  /** Each exact copy of an earlier row, with the position of the first of them. */
  JavaRDD<long[]> copies() {
    return places.filter(place -> place[1] != place[0] && place[1] != ALREADY_REMOVED);
  }

  JavaRDD<long[]> alreadyRemoved() {
    return places.filter(place -> place[1] == ALREADY_REMOVED);
  }

  JavaRDD<long[]> all() {
    return places;
  }

  /**
   * The rows whose positions are the keys of the records. Each starts with a field of its record,
   * followed by the given expressions of the child's columns.
   */
  JavaRDD<UnsafeRow> select(JavaRDD<long[]> chosen, int field, List<? extends Expression> values) {
    JavaRDD<long[]> byId =
        chosen.zipPartitions(
            places,
            (records, all) -> {
              LongMap fields = LongMap.of(records, field);
              return Iterators.each(
                  Iterators.filter(all, place -> fields.has(place[0])),
                  place -> new long[] {place[2], fields.get(place[0], 0)});
            });
    Seq<Expression> columns =
        bind(Stream.concat(Stream.of(layout.head()), values.stream()).toList(), layout);
    return byId.zipPartitions(
        rows,
        (records, all) -> {
          LongMap fields = LongMap.of(records, 1);
          UnsafeProjection projection = UnsafeProjection.create(columns);
          return Iterators.each(
              Iterators.filter(all, row -> fields.has(row.getLong(StoredRows.ID))),
              row -> {
                UnsafeRow selected = projection.apply(row);
                selected.setLong(0, fields.get(row.getLong(StoredRows.ID), 0));
                return selected;
              });
        });
  }

  /** Each row gets a SHA-256 of its vector and keys, if a copy of it would be its duplicate. */
  private StoredRows store(SparkPlan child, DuplicateInput input) {
    Seq<Expression> identity =
        bind(
            Stream.concat(Stream.of(input.vector()), input.keys().stream()).toList(),
            child.output());
    Expression hasDigest =
        Trees.bind(new And(input.matchesItself(), new Not(input.isRemoved())), child.output());
    Seq<Expression> stored = bind(Scala.list(layout), layout);
    RDD<UnsafeRow> digested =
        Partitions.map(
            child.execute(),
            UnsafeRow.class,
            (partition, all) -> {
              UnsafeProjection toIdentity = UnsafeProjection.create(identity);
              UnsafeProjection toStored = UnsafeProjection.create(stored);
              MessageDigest sha = DigestUtils.getSha256Digest();
              InternalRow added = new GenericInternalRow(new Object[] {0L, null});
              JoinedRow both = new JoinedRow();
              return Iterators.each(
                  all,
                  row -> {
                    boolean isWanted = Boolean.TRUE.equals(hasDigest.eval(row));
                    added.update(1, isWanted ? sha.digest(toIdentity.apply(row).getBytes()) : null);
                    return toStored.apply(both.apply(added, row));
                  });
            });
    int buckets =
        cluster.bucketsFor(StoredInput.estimatedBytes(child), digested.getNumPartitions());
    return StoredInput.write(child, digested, layout.size(), buckets);
  }

  /** The id settles the last ties, so a retry finds the same order. */
  private JavaRDD<long[]> places(
      Attribute id, Attribute digest, DuplicateInput input, SparkSession session) {
    List<Expression> values =
        new ArrayList<>(List.of(Trees.literal(0), id, digest, input.isRemoved()));
    StructType schema = StructType.fromDDL("task INT, id BIGINT, digest BINARY, removed BOOLEAN");
    List<Column> order = new ArrayList<>();
    for (SortOrder key : input.order()) {
      String name = "key" + order.size();
      values.add(key.child());
      schema = schema.add(name, key.dataType());
      order.add(sortedLike(key, col(name)));
    }
    order.add(col("id"));
    Seq<Expression> bound = bind(values, layout);
    RDD<InternalRow> keys =
        Partitions.map(
            rows.rdd(),
            InternalRow.class,
            (task, all) -> {
              UnsafeProjection projection = UnsafeProjection.create(bound);
              return Iterators.each(
                  all,
                  row -> {
                    InternalRow projected = projection.apply(row);
                    projected.setInt(0, task);
                    return projected;
                  });
            });

    int sortTasks = Math.min(MAX_SORT_TASKS, cluster.blocksFor((double) count * SORTED_ROW_BYTES));
    Column[] sortKeys = order.toArray(Column[]::new);
    Column position = col("position");
    // A row without a digest is the only one of its kind.
    Column[] kind = {col("digest"), when(col("digest").isNull(), position)};
    Dataset<Row> ranked =
        Columns.query(keys, schema, session)
            .repartitionByRange(sortTasks, sortKeys)
            .sortWithinPartitions(sortKeys)
            .withColumn(
                "position", monotonically_increasing_id().multiply(tasks).plus(col("task")));
    Column first =
        when(col("removed"), lit(ALREADY_REMOVED))
            .otherwise(min(position).over(Window.partitionBy(kind)));
    return (sortTasks == 1 ? ranked : ranked.repartition(sortTasks, kind))
        .select(position, first, col("id"))
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(row -> new long[] {row.getLong(0), row.getLong(1), row.getLong(2)});
  }

  private static Column sortedLike(SortOrder key, Column column) {
    boolean nullsFirst = key.nullOrdering().equals(Singletons.NULLS_FIRST);
    if (key.isAscending()) {
      return nullsFirst ? column.asc_nulls_first() : column.asc_nulls_last();
    }
    return nullsFirst ? column.desc_nulls_first() : column.desc_nulls_last();
  }

  private static Seq<Expression> bind(List<? extends Expression> values, Seq<Attribute> input) {
    return Scala.seq(values.stream().map(value -> Trees.bind(value, input)).toList());
  }

  private static Attribute attribute(String name, DataType type) {
    return DataTypeUtils.toAttribute(DataTypes.createStructField(name, type, true));
  }
}
