package io.arraylane.function.embedding;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.config.Settings;
import io.arraylane.function.argument.Numbers;
import io.arraylane.function.argument.SizeErrors;
import io.arraylane.function.list.EmbeddingTotal;
import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.AggregateNode;
import io.arraylane.interop.Errors;
import io.arraylane.kernel.Totals;
import io.arraylane.type.FixedArrayType;
import io.arraylane.vector.Primitive;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.NumericType;

/** {@code sum(v)} or {@code avg(v)} of arrays or lists, element by element. */
public final class EmbeddingSum extends AggregateNode<EmbeddingTotal> {
  private static final long serialVersionUID = 1L;

  private record Form(boolean mean, int size) implements Serializable {}

  private final Form form;
  private transient ElementReader reader;
  // Told the bytes of each new total. Null unless an operator of ours runs this copy.
  private transient IntConsumer meter;
  private transient Totals kernel;

  private EmbeddingSum(Expression vector, Form form, Offsets offsets) {
    super(vector, form, offsets);
    this.form = form;
  }

  /** Nothing unless the argument is a list of numbers. */
  public static Optional<Expression> of(boolean mean, Expression vector) {
    return vector.dataType() instanceof ArrayType list && list.elementType() instanceof NumericType
        ? Optional.of(bind(mean, vector))
        : Optional.empty();
  }

  private static Expression bind(boolean mean, Expression vector) {
    int size = FixedArrayType.sizeOf(vector.dataType());
    return new EmbeddingSum(vector, new Form(mean, size), new Offsets(0, 0));
  }

  /** The same aggregate, for the size that its argument has now. */
  public Expression rebind() {
    return childrenResolved() ? bind(form.mean(), child) : this;
  }

  @Override
  protected AggregateNode<EmbeddingTotal> copy(Expression vector, Offsets offsets) {
    EmbeddingSum copy = new EmbeddingSum(vector, form, offsets);
    copy.meter = meter;
    return copy;
  }

  /** For one task: a copy that reports 0 for each new group, and then the bytes of its total. */
  public EmbeddingSum metered(IntConsumer bytes) {
    EmbeddingSum copy = (EmbeddingSum) makeCopy(new Object[] {child});
    copy.meter = bytes;
    return copy;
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
    return Numbers.list(precision(), form.size(), true);
  }

  @Override
  public EmbeddingTotal createAggregationBuffer() {
    if (meter != null) {
      meter.accept(0);
    }
    return new EmbeddingTotal();
  }

  @Override
  public EmbeddingTotal update(EmbeddingTotal total, InternalRow row) {
    if (child.eval(row) instanceof ArrayData list) {
      int size = list.numElements();
      requireDeclared(size);
      if (reader == null) {
        reader = new ElementReader(elementType());
      }
      if (meter != null && total.isEmpty()) {
        meter.accept(size * Double.BYTES);
      }
      if (!total.add(reader.read(list), size, kernel())) {
        throw sizesDiffer(total.size(), size);
      }
    }
    return total;
  }

  @Override
  public EmbeddingTotal merge(EmbeddingTotal total, EmbeddingTotal other) {
    if (!total.merge(other, kernel())) {
      throw sizesDiffer(total.size(), other.size());
    }
    return total;
  }

  private void requireDeclared(int size) {
    if (form.size() != ANY_SIZE && size != form.size()) {
      throw Errors.atRuntime(prettyName() + ": " + SizeErrors.isNotAsDeclared(form.size(), size));
    }
  }

  private RuntimeException sizesDiffer(int one, int other) {
    return Errors.atRuntime(prettyName() + ": a group " + SizeErrors.ragged(one, other));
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
    EmbeddingTotal total = EmbeddingTotal.fromBytes(stored);
    if (!total.isEmpty()) {
      // A stream may have been restarted with another size.
      requireDeclared(total.size());
    }
    return total;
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
