package io.arraylane.vectorindex.search;

import io.arraylane.interop.Casts;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Rdds;
import io.arraylane.interop.Scala;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.interop.Trees;
import io.arraylane.parquet.decode.WantedRows;
import io.arraylane.plan.NearestJoin;
import io.arraylane.plan.Search;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.format.RowAddress;
import io.arraylane.vectorindex.table.NumberedSplit;
import io.arraylane.vectorindex.table.Records;
import io.arraylane.vectorindex.table.SplitScan;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** Searches some splits for some left rows without the index, by the join that would else run. */
record DirectSearch(
    ArraylaneIndexSearchExec plan,
    List<Attribute> leftColumns,
    Attribute score,
    PairLayout layout,
    SplitScan scan,
    Cluster cluster) {

  /** Stores the pairs as {@link PairLayout} says. {@code needed} are what {@code rows} reads. */
  StoredRows run(
      StoredRows lefts, List<NumberedSplit> splits, DirectRows rows, List<StoredRows> needed) {
    Attribute address =
        DataTypeUtils.toAttribute(
            DataTypes.createStructField("address", DataTypes.LongType, false));
    List<Attribute> rightColumns = Trees.output(plan.right);
    rightColumns.add(address);
    RDD<InternalRow> rights =
        Partitions.map(
            StoredRows.reading(
                Rdds.ofEach(lefts.context(), NumberedSplit.pack(splits, cluster)), needed),
            InternalRow.class,
            addressed(scan, layout.positionColumn(), rows));
    RDD<InternalRow> leftRows =
        Partitions.map(
            lefts.scan(cluster), InternalRow.class, (task, all) -> Iterators.each(all, row -> row));
    Search search = plan.query.search;
    NearestJoin join =
        plan.query.join(
            new Search(search.score(), search.goal(), false, search.recall()),
            score,
            Scala.seqOf(),
            relation(leftRows, leftColumns),
            relation(rights, rightColumns));
    List<Expression> columns =
        Stream.concat(
                Stream.of(
                    leftColumns.get(StoredRows.ID),
                    Casts.of(PairLayout.withScore(plan.query.value(), score), DataTypes.DoubleType),
                    address),
                PairLayout.outputOf(plan, score).stream())
            .<Expression>map(column -> Trees.alias(column, "column"))
            .toList();
    SparkPlan pairs =
        QueryExecution.prepareExecutedPlan(plan.session(), new Project(Trees.named(columns), join));
    return StoredRows.write(
        pairs.execute(), PairLayout.COLUMNS, lefts.buckets(), 0, stored(layout, lefts.buckets()));
  }

  private LogicalPlan relation(RDD<InternalRow> rows, List<Attribute> columns) {
    StructType schema = new StructType();
    for (Attribute column : columns) {
      schema = schema.add("c" + schema.length(), column.dataType(), column.nullable());
    }
    return Trees.mapColumns(
        plan.session().internalCreateDataFrame(rows, schema, false).logicalPlan(),
        (at, column) -> Trees.aliasAs(column, columns.get(at)));
  }

  private static Partitions.Work<ArrayList<NumberedSplit>, InternalRow> addressed(
      SplitScan scan, int positionColumn, DirectRows rows) {
    return (task, splits) -> {
      JoinedRow both = new JoinedRow();
      InternalRow address = new GenericInternalRow(1);
      return Iterators.flatten(
          splits.next().iterator(),
          each -> {
            long[] count = {0};
            WantedRows wanted = rows.in(each.file());
            return Iterators.each(
                Iterators.filter(
                    scan.read(each.split(), wanted),
                    row -> wanted.contains(row.getLong(positionColumn))),
                row -> {
                  // Positions repeat within a partition whose files are unknown.
                  long position =
                      each.split().location().isEmpty() ? count[0]++ : row.getLong(positionColumn);
                  address.setLong(0, RowAddress.of(each.file(), position));
                  return both.apply(row, address);
                });
          });
    };
  }

  private static StoredRows.Writer<InternalRow> stored(PairLayout layout, int buckets) {
    return (task, pairs, output) -> {
      Records records = new Records(PairLayout.COLUMNS);
      UnsafeProjection columns =
          UnsafeProjection.create(
              Scala.seq(
                  IntStream.range(0, layout.output().size())
                      .<Expression>mapToObj(
                          at ->
                              new BoundReference(3 + at, layout.output().get(at).dataType(), true))
                      .toList()));
      return Iterators.each(
          pairs,
          pair -> {
            Entry entry =
                records
                    .start(pair.getLong(0))
                    .add(layout.search().ranking().position(pair.getDouble(1)))
                    .add(pair.getLong(2))
                    .add(0)
                    .add(columns.apply(pair))
                    .to(StoredInput.bucketOf(pair.getLong(0), buckets));
            output.addToChecksum(Hashing.mix(pair.getLong(0)) ^ pair.getLong(2));
            return entry;
          });
    };
  }
}
