package io.arraylane.join;

import io.arraylane.config.Settings;
import io.arraylane.function.ElementReader;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.RowInput;
import io.arraylane.lowering.RowPlacement;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataTypes;

/**
 * The rows of one side as they travel: a number that no other row of the side has, the columns that
 * the join needs, and the vector unless it is one of those.
 *
 * @param values what follows the number, bound to the child's output
 */
record JoinSide(List<Attribute> carried, List<Expression> values, int vectorColumn)
    implements Serializable {
  private static final int PARTITION_SHIFT = 33;

  static JoinSide of(SparkPlan child, Expression vector, Predicate<Attribute> isCarried) {
    List<Attribute> carried = Trees.output(child).stream().filter(isCarried).toList();
    List<Expression> values =
        new ArrayList<>(
            carried.stream().map(column -> Trees.bind(column, child.output())).toList());
    Expression bound = RowPlacement.inside(Trees.bind(vector, child.output()), Settings.kernels());
    if (!values.contains(bound)) {
      values.add(bound);
    }
    return new JoinSide(carried, values, 1 + values.indexOf(bound));
  }

  int columns() {
    return 1 + values.size();
  }

  /** The rows, still without their numbers. */
  RDD<UnsafeRow> rows(SparkPlan child) {
    List<Expression> columns = new ArrayList<>(values);
    columns.add(0, new Literal(0L, DataTypes.LongType));
    return Partitions.map(
        child.execute(),
        UnsafeRow.class,
        (partition, rows) -> Partitions.each(rows, RowInput.projection(columns)::apply));
  }

  static RDD<UnsafeRow> numbered(RDD<UnsafeRow> rows) {
    return Partitions.map(
        rows,
        UnsafeRow.class,
        (partition, input) -> {
          long[] next = {(long) partition << PARTITION_SHIFT};
          return Partitions.each(
              input,
              row -> {
                row.setLong(0, next[0]++);
                return row;
              });
        });
  }

  /**
   * The rows, numbered and dealt out evenly. A retried task gives each the same number and block.
   */
  RDD<UnsafeRow> dealt(RDD<UnsafeRow> rows, int blocks) {
    int columns = columns();
    RDD<UnsafeRow> inStableOrder =
        Partitions.isUnordered(rows)
            ? Partitions.map(
                rows,
                UnsafeRow.class,
                (partition, input) ->
                    RowSorter.byContent(columns).addAll(input).sorted(row -> true))
            : rows;
    return Partitions.shuffle(numbered(inStableOrder), columns, blocks);
  }

  ElementReader vectorReader() {
    return new ElementReader(((ArrayType) values.get(vectorColumn - 1).dataType()).elementType());
  }

  /** Keeps the number and the carried columns. */
  UnsafeProjection payload() {
    List<Expression> columns =
        new ArrayList<>(List.of(new BoundReference(0, DataTypes.LongType, false)));
    carried.forEach(
        column -> columns.add(new BoundReference(columns.size(), column.dataType(), true)));
    return RowInput.projection(columns);
  }
}
