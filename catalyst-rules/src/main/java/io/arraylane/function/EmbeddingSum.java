package io.arraylane.function;

import io.arraylane.config.Settings;
import io.arraylane.function.list.EmbeddingTotal;
import io.arraylane.interop.AggregateNode;
import io.arraylane.interop.Errors;
import io.arraylane.kernel.Totals;
import io.arraylane.type.FixedArrayType;
import io.arraylane.vector.Primitive;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;

/** {@code sum(v)} or {@code avg(v)} of arrays, element by element. */
public final class EmbeddingSum extends AggregateNode<EmbeddingTotal> {
  private static final long serialVersionUID = 1L;

  private record Form(boolean mean, int size) implements Serializable {}

  private final Form form;
  private transient ElementReader reader;
  private transient Totals kernel;

  private EmbeddingSum(Expression vector, Form form, Offsets offsets) {
    super(vector, form, offsets);
    this.form = form;
  }

  /** Nothing unless the argument is an array of numbers. */
  public static Optional<Expression> of(boolean mean, Expression vector) {
    return vector.dataType() instanceof FixedArrayType array
            && array.elementType() instanceof NumericType
        ? Optional.of(new EmbeddingSum(vector, new Form(mean, array.size()), new Offsets(0, 0)))
        : Optional.empty();
  }

  @Override
  protected AggregateNode<EmbeddingTotal> copy(Expression vector, Offsets offsets) {
    return new EmbeddingSum(vector, form, offsets);
  }

  @Override
  public String prettyName() {
    return form.mean() ? "avg" : "sum";
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public DataType dataType() {
    return new FixedArrayType(
        precision() == Primitive.FLOAT ? DataTypes.FloatType : DataTypes.DoubleType, form.size());
  }

  @Override
  public EmbeddingTotal createAggregationBuffer() {
    return new EmbeddingTotal(form.size());
  }

  @Override
  public EmbeddingTotal update(EmbeddingTotal total, InternalRow row) {
    if (child.eval(row) instanceof ArrayData vector) {
      if (vector.numElements() != form.size()) {
        throw Errors.atRuntime(
            prettyName() + ": " + SizeErrors.isNot(form.size(), vector.numElements()));
      }
      if (reader == null) {
        reader = new ElementReader(elementType());
      }
      total.add(reader.read(vector), kernel());
    }
    return total;
  }

  @Override
  public EmbeddingTotal merge(EmbeddingTotal total, EmbeddingTotal other) {
    total.merge(other, kernel());
    return total;
  }

  @Override
  public Object eval(EmbeddingTotal total) {
    return total.result(form.mean(), precision()).map(ElementReader::toUnsafeArray).orElse(null);
  }

  @Override
  public byte[] serialize(EmbeddingTotal total) {
    return total.toBytes();
  }

  @Override
  public EmbeddingTotal deserialize(byte[] stored) {
    return EmbeddingTotal.fromBytes(stored, form.size());
  }

  private Totals kernel() {
    if (kernel == null) {
      kernel = Settings.kernels().totals();
    }
    return kernel;
  }

  private DataType elementType() {
    return ((ArrayType) child.dataType()).elementType();
  }

  private Primitive precision() {
    return elementType() instanceof FloatType ? Primitive.FLOAT : Primitive.DOUBLE;
  }
}
