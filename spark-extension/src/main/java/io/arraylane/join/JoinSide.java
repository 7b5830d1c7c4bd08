package io.arraylane.join;

import io.arraylane.batch.PackedList;
import io.arraylane.config.Settings;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.RowInput;
import io.arraylane.lowering.RowPlacement;
import io.arraylane.plan.JoinInput;
import io.arraylane.type.Primitives;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * The rows of one side as they travel. Each has a number that no other row of the side has, its
 * embedding or the error of computing that, its key, its payload, and the formula's terms.
 *
 * @param payload the columns that the join needs, bound to the child's output like the rest
 * @param keepsKeyless whether a row with a NULL key matters, though it has no pair
 * @param cells how many an approximate join has, and has marked each row with some of; else 0
 */
record JoinSide(
    List<Expression> payload,
    Expression embedding,
    List<Expression> keys,
    List<Expression> terms,
    boolean keepsKeyless,
    int cells)
    implements Serializable {
  static final int NUMBER = 0;
  private static final int EMBEDDING = 1;
  private static final int FAILURE = 2;
  private static final int KEY = 3;
  private static final int PAYLOAD = 4;
  private static final int MARKS = 5;
  private static final int TERMS = 6;

  private static final double[] NO_TERMS = {};
  private static final int[] ONE_CELL = {0};

  /** {@code carried} are positions in the child's output. */
  static JoinSide of(
      SparkPlan child, JoinInput input, List<Integer> carried, boolean keepsKeyless) {
    UnaryOperator<Expression> bind =
        each -> RowPlacement.inside(Trees.bind(each, child.output()), Settings.kernels());
    return new JoinSide(
        carried.stream().map(column -> bind.apply(child.output().apply(column))).toList(),
        bind.apply(input.vector()),
        input.keys().stream().map(bind).toList(),
        input.terms().stream().map(bind).toList(),
        keepsKeyless,
        0);
  }

  int columns() {
    return TERMS + terms.size();
  }

  boolean isKeyed() {
    return !keys.isEmpty();
  }

  /** Whether a row meets only those of the same key or cell. */
  boolean isGrouped() {
    return isKeyed() || hasCells();
  }

  boolean hasCells() {
    return cells > 0;
  }

  JoinSide withCells(int count) {
    return new JoinSide(payload, embedding, keys, terms, keepsKeyless, count);
  }

  /** Whether a payload is sure to take at most so many bytes. */
  boolean hasPayloadWithin(int bytes) {
    return payload.stream().allMatch(each -> UnsafeRow.isFixedLength(each.dataType()))
        && (payload.size() + 1) * Long.BYTES <= bytes;
  }

  /** The child's rows, still without their numbers. A list in a batch stays where it is. */
  RDD<InternalRow> rows(SparkPlan child, boolean inBatches) {
    RDD<InternalRow> rows =
        inBatches ? Partitions.rowsOf(child.executeColumnar()) : child.execute();
    return Partitions.map(
        rows,
        InternalRow.class,
        (partition, input) ->
            Iterators.filter(
                Iterators.each(input, encoder()),
                row -> keepsKeyless || !isKeyed() || !row.isNullAt(KEY)));
  }

  private Function<InternalRow, InternalRow> encoder() {
    UnsafeProjection toPayload =
        RowInput.projection(payload.stream().map(JoinSide::packed).toList());
    UnsafeProjection toKey = RowInput.projection(keys);
    Function<InternalRow, Object> toEmbedding =
        payload.contains(embedding) ? source -> null : reader(embedding);
    List<Function<InternalRow, Object>> toTerms = terms.stream().map(JoinSide::reader).toList();
    Object[] values = new Object[columns()];
    values[NUMBER] = 0L;
    InternalRow row = new GenericInternalRow(values);
    return source -> {
      values[PAYLOAD] = toPayload.apply(source);
      UnsafeRow key = toKey.apply(source);
      values[KEY] = isKeyed() && !key.anyNull() ? key : null;
      Object computed = attempt(toEmbedding, source);
      values[EMBEDDING] = computed instanceof Exception ? null : computed;
      values[FAILURE] = computed instanceof Exception error ? Errors.toBytes(error) : null;
      for (int term = 0; term < toTerms.size(); term++) {
        values[TERMS + term] =
            attempt(toTerms.get(term), source) instanceof Double known ? known : Double.NaN;
      }
      return row;
    };
  }

  /** The value, or the error. A condition may yet keep the row out of every pair. */
  private static Object attempt(Function<InternalRow, Object> reader, InternalRow source) {
    try {
      return reader.apply(source);
    } catch (Exception error) {
      Partitions.checkCancelled();
      return error;
    }
  }

  private static Function<InternalRow, Object> reader(Expression value) {
    if (value instanceof BoundReference column) {
      return source ->
          source.isNullAt(column.ordinal())
              ? null
              : source.get(column.ordinal(), column.dataType());
    }
    UnsafeProjection projection = RowInput.projection(List.of(packed(value)));
    return source -> projection.apply(source).get(0, value.dataType());
  }

  private static Expression packed(Expression value) {
    return Primitives.isFlatList(value.dataType()) ? PackedList.of(value) : value;
  }

  /** Copies a row into the form that a shelf holds. */
  UnsafeProjection toStored() {
    return RowInput.projection(storedColumns());
  }

  /** Copies a stored row with marks: the cells that it probes, or the complement of its own. */
  BiFunction<UnsafeRow, int[], UnsafeRow> marker() {
    List<Expression> columns = new ArrayList<>(storedColumns());
    columns.set(MARKS, new BoundReference(columns(), columns.get(MARKS).dataType(), false));
    UnsafeProjection projection = RowInput.projection(columns);
    return (row, marks) ->
        projection.apply(
            new JoinedRow(
                row,
                new GenericInternalRow(new Object[] {UnsafeArrayData.fromPrimitiveArray(marks)})));
  }

  private List<Expression> storedColumns() {
    List<DataType> types =
        new ArrayList<>(
            List.of(
                DataTypes.LongType,
                embedding.dataType(),
                DataTypes.BinaryType,
                struct(keys),
                struct(payload),
                new ArrayType(DataTypes.IntegerType, false)));
    terms.forEach(term -> types.add(DataTypes.DoubleType));
    return IntStream.range(0, columns())
        .mapToObj(i -> packed(new BoundReference(i, types.get(i), true)))
        .toList();
  }

  private static StructType struct(List<Expression> fields) {
    return new StructType(
        fields.stream()
            .map(each -> DataTypes.createStructField("part", each.dataType(), true))
            .toArray(StructField[]::new));
  }

  // What follows reads a row in either form. A result lasts no longer than the row.

  /** Null if the side has no keys, or one of this row's is NULL. */
  UnsafeRow key(InternalRow row) {
    return row.isNullAt(KEY) ? null : (UnsafeRow) row.getStruct(KEY, keys.size());
  }

  static int firstMark(InternalRow row) {
    return row.getArray(MARKS).getInt(0);
  }

  static int cell(int mark) {
    return mark < 0 ? ~mark : mark;
  }

  /** Without cells, all rows are as if in one. */
  int[] marks(InternalRow row) {
    return hasCells() ? row.getArray(MARKS).toIntArray() : ONE_CELL;
  }

  UnsafeRow payload(InternalRow row) {
    return (UnsafeRow) row.getStruct(PAYLOAD, payload.size());
  }

  double[] terms(InternalRow row) {
    double[] values = terms.isEmpty() ? NO_TERMS : new double[terms.size()];
    Arrays.setAll(values, term -> row.getDouble(TERMS + term));
    return values;
  }

  /** It gives null where the embedding is NULL or failed. One that is carried travels only once. */
  Function<InternalRow, ArrayData> embeddings() {
    int carried = payload.indexOf(embedding);
    return carried < 0 ? row -> row.getArray(EMBEDDING) : row -> payload(row).getArray(carried);
  }

  /** Null unless the embedding failed. */
  byte[] failure(InternalRow row) {
    return row.getBinary(FAILURE);
  }

  DataType elementType() {
    return ((ArrayType) embedding.dataType()).elementType();
  }
}
