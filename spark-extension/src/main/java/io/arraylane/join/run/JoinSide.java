package io.arraylane.join.run;

import io.arraylane.batch.PackedList;
import io.arraylane.config.Settings;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.join.plan.SideSize;
import io.arraylane.lowering.RowInput;
import io.arraylane.lowering.RowPlacement;
import io.arraylane.plan.JoinInput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.type.Primitives;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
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
 * The format of one side's rows inside the join. A row has an id, its embedding or the error of
 * computing that, its key, its payload, its values for {@code per} and {@code distinctBy}, and the
 * terms of a mixed score. The payload is the columns that the join's conditions and output need.
 * The expressions here are bound to the child's output.
 *
 * @param keepsKeyless whether a row with a NULL key is kept, as an outer join keeps it unmatched
 */
public record JoinSide(
    List<Expression> payload,
    Expression embedding,
    List<Expression> keys,
    List<Expression> per,
    List<Expression> distinctBy,
    List<Expression> terms,
    boolean keepsKeyless)
    implements Serializable {
  private static final int EMBEDDING = 1;
  private static final int FAILURE = 2;
  private static final int KEY = 3;
  private static final int PAYLOAD = 4;
  private static final int PER = 5;
  private static final int DISTINCT_BY = 6;
  private static final int IS_SECONDARY = 7;
  private static final int TERMS = 8;
  private static final double[] NO_TERMS = {};

  /** {@code carried} are the positions in the child's output that make the payload. */
  public static JoinSide of(
      SparkPlan child, JoinInput input, List<Integer> carried, boolean keepsKeyless) {
    UnaryOperator<Expression> bind =
        each -> RowPlacement.inside(Trees.bind(each, child.output()), Settings.kernels());
    return new JoinSide(
        carried.stream().map(column -> bind.apply(child.output().apply(column))).toList(),
        bind.apply(input.vector()),
        input.keys().stream().map(bind).toList(),
        input.per().stream().map(bind).toList(),
        input.distinctBy().stream().map(bind).toList(),
        input.terms().stream().map(bind).toList(),
        keepsKeyless);
  }

  public int columns() {
    return TERMS + terms.size();
  }

  public boolean isKeyed() {
    return !keys.isEmpty();
  }

  /** Whether its types alone show that a payload is narrow. */
  boolean hasNarrowPayload() {
    return payload.stream().allMatch(each -> UnsafeRow.isFixedLength(each.dataType()))
        && (payload.size() + 1) * Long.BYTES <= SideSize.NARROW_BYTES;
  }

  /** The child's rows in this format, still without ids. A list in a batch stays where it is. */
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
    Function<InternalRow, UnsafeRow> toKey = structOrNull(keys);
    Function<InternalRow, UnsafeRow> toPer = structOrNull(per);
    Function<InternalRow, UnsafeRow> toDistinct = structOrNull(distinctBy);
    Function<InternalRow, Object> toEmbedding =
        payload.contains(embedding) ? source -> null : reader(embedding);
    List<Function<InternalRow, Object>> toTerms = terms.stream().map(JoinSide::reader).toList();
    Object[] values = new Object[columns()];
    values[StoredRows.ID] = 0L;
    values[IS_SECONDARY] = false;
    InternalRow row = new GenericInternalRow(values);
    return source -> {
      values[PAYLOAD] = toPayload.apply(source);
      UnsafeRow key = toKey.apply(source);
      values[KEY] = key == null || key.anyNull() ? null : key;
      values[PER] = toPer.apply(source);
      values[DISTINCT_BY] = toDistinct.apply(source);
      Object computed = valueOrError(toEmbedding, source);
      values[EMBEDDING] = computed instanceof Exception ? null : computed;
      values[FAILURE] = computed instanceof Exception error ? Errors.toBytes(error) : null;
      for (int term = 0; term < toTerms.size(); term++) {
        values[TERMS + term] =
            valueOrError(toTerms.get(term), source) instanceof Double known ? known : Double.NaN;
      }
      return row;
    };
  }

  private static Function<InternalRow, UnsafeRow> structOrNull(List<Expression> fields) {
    return fields.isEmpty() ? source -> null : RowInput.projection(fields)::apply;
  }

  /** The error is not raised yet, since a condition may keep the row out of every pair. */
  private static Object valueOrError(Function<InternalRow, Object> reader, InternalRow source) {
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

  /** For one thread: copies a row into the bytes that the shuffle holds. */
  UnsafeProjection toStored() {
    return RowInput.projection(storedColumns());
  }

  /**
   * For one thread: copies a stored row, with NULL for the payload's columns but these and the
   * embedding.
   */
  public UnsafeProjection keepingOnly(Set<Integer> payloadColumns) {
    List<Expression> columns = new ArrayList<>(storedColumns());
    List<Expression> fields = new ArrayList<>();
    for (int field = 0; field < payload.size(); field++) {
      boolean isKept = payloadColumns.contains(field) || field == payload.indexOf(embedding);
      fields.add(Literal.create("field" + field, DataTypes.StringType));
      fields.add(keptOrNull(isKept, new GetStructField(columns.get(PAYLOAD), field, Scala.none())));
    }
    columns.set(PAYLOAD, new CreateNamedStruct(Scala.seq(fields)));
    return RowInput.projection(columns);
  }

  /** For one thread: copies a payload, with NULL for its columns but these. */
  UnsafeProjection payloadWithOnly(Set<Integer> columns) {
    return RowInput.projection(
        IntStream.range(0, payload.size())
            .mapToObj(
                field ->
                    keptOrNull(
                        columns.contains(field),
                        new BoundReference(field, payload.get(field).dataType(), true)))
            .toList());
  }

  private static Expression keptOrNull(boolean isKept, Expression column) {
    return isKept ? packed(column) : Literal.create(null, column.dataType());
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
                struct(per),
                struct(distinctBy),
                DataTypes.BooleanType));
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

  // The methods below read a row, stored or not. A result lasts no longer than the row.

  public static long id(InternalRow row) {
    return row.getLong(StoredRows.ID);
  }

  /** Null if the side has no keys, or one of this row's is NULL. */
  public UnsafeRow key(InternalRow row) {
    return field(row, KEY, keys);
  }

  /** In an approximate join, whether this copy of a row is outside the row's nearest region. */
  public static boolean isSecondary(InternalRow row) {
    return row.getBoolean(IS_SECONDARY);
  }

  public static UnsafeRow secondaryCopy(UnsafeRow row) {
    UnsafeRow copy = row.copy();
    copy.setBoolean(IS_SECONDARY, true);
    return copy;
  }

  public UnsafeRow payload(InternalRow row) {
    return field(row, PAYLOAD, payload);
  }

  UnsafeRow perValue(InternalRow row) {
    return field(row, PER, per);
  }

  UnsafeRow distinctValue(InternalRow row) {
    return field(row, DISTINCT_BY, distinctBy);
  }

  private static UnsafeRow field(InternalRow row, int column, List<Expression> parts) {
    return row.isNullAt(column) ? null : (UnsafeRow) row.getStruct(column, parts.size());
  }

  double[] terms(InternalRow row) {
    double[] values = terms.isEmpty() ? NO_TERMS : new double[terms.size()];
    Arrays.setAll(values, term -> row.getDouble(TERMS + term));
    return values;
  }

  /**
   * It gives null where the embedding is NULL or failed. One that is in the payload is stored only
   * there.
   */
  public Function<InternalRow, ArrayData> embeddings() {
    int carried = payload.indexOf(embedding);
    return carried < 0 ? row -> row.getArray(EMBEDDING) : row -> payload(row).getArray(carried);
  }

  /** Null unless the embedding failed. */
  public byte[] failure(InternalRow row) {
    return row.getBinary(FAILURE);
  }

  public DataType elementType() {
    return ((ArrayType) embedding.dataType()).elementType();
  }
}
