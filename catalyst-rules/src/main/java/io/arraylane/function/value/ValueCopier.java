package io.arraylane.function.value;

import io.arraylane.function.argument.Numbers;
import io.arraylane.type.Primitives;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import io.arraylane.vector.VectorBuilder;
import java.lang.reflect.Array;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;

/** Copies Spark's values of one type, one at a time, into a core vector. */
public final class ValueCopier {
  private final VectorBuilder builder;
  private final ElementReader elements;
  private final boolean isBinary;
  private Scratch scratch;

  /** For a type that has a {@link Primitives#valueType}. */
  public ValueCopier(DataType type) {
    builder = new VectorBuilder(Primitives.valueType(type).orElseThrow());
    elements = new ElementReader(Numbers.leaf(type));
    isBinary = type instanceof BinaryType;
  }

  /** Starts an empty vector in borrowed memory. */
  public void begin(int expectedRows, Scratch lender) {
    scratch = lender;
    builder.begin(expectedRows, lender);
  }

  public void add(SpecializedGetters source, int ordinal) {
    add(builder, source, ordinal);
  }

  /** Adds a row that has no value. */
  public void add(byte state) {
    builder.endRows(1, state);
  }

  /** Lasts until the next row is added, or the memory is released. */
  public ValueVector build() {
    return builder.build();
  }

  /** One value as a vector of one row, which shares a flat list's memory where it can. */
  public ValueVector only(SpecializedGetters source, int ordinal, Scratch lender) {
    if (builder.type().depth() == 1 && !source.isNullAt(ordinal)) {
      FlatVector flat = read(source, ordinal, lender);
      return new FixedSizeListVector(flat, flat.rows(), 1, Validity.ALL_VALID);
    }
    begin(1, lender);
    add(source, ordinal);
    return build();
  }

  private FlatVector read(SpecializedGetters source, int ordinal, Scratch lender) {
    return isBinary
        ? FlatVector.of(Primitive.BYTE, source.getBinary(ordinal))
        : elements.read(source.getArray(ordinal), lender);
  }

  private void add(VectorBuilder target, SpecializedGetters source, int ordinal) {
    if (source.isNullAt(ordinal)) {
      target.endRows(1, Validity.NULL);
      return;
    }
    ValueType type = target.type();
    if (!type.isList()) {
      ElementReader.copyOne(type.leaf(), source, ordinal, target.reserveValues(1), target.rows());
    } else if (type.depth() == 1) {
      int mark = scratch.mark();
      FlatVector flat = read(source, ordinal, scratch);
      target.elements().append(flat, 0, flat.rows());
      scratch.release(mark);
    } else {
      ArrayData list = source.getArray(ordinal);
      for (int i = 0; i < list.numElements(); i++) {
        add(target.elements(), list, i);
      }
    }
    target.endRows(1, Validity.VALID);
  }

  /** Copies a row that has not failed back into a value such as Spark's expressions return. */
  public static Object toSpark(ValueVector vector, int row, DataType type) {
    if (!(type instanceof BinaryType) || vector.state(row) != Validity.VALID) {
      return toSpark(vector, row);
    }
    SequenceVector list = (SequenceVector) ConstantVector.repeat(vector, row, 1).value();
    FlatVector bytes = (FlatVector) list.elements();
    int from = bytes.offset() + list.start(0);
    return Arrays.copyOfRange((byte[]) bytes.values(), from, from + list.size(0));
  }

  private static Object toSpark(ValueVector vector, int row) {
    if (vector instanceof ConstantVector constant) {
      return toSpark(constant.value(), 0);
    } else if (vector.state(row) != Validity.VALID) {
      return null;
    } else if (vector instanceof FlatVector flat) {
      return flat.type() == Primitive.BOOLEAN
          ? (Object) (flat.longAt(row) != 0)
          : Array.get(flat.values(), flat.offset() + row);
    }
    SequenceVector lists = (SequenceVector) vector;
    ValueVector list = lists.elements().slice(lists.start(row), lists.size(row));
    if (list instanceof FlatVector flat) {
      return ElementReader.toUnsafeArray(flat);
    }
    Object[] values = new Object[list.rows()];
    Arrays.setAll(values, i -> toSpark(list, i));
    return new GenericArrayData(values);
  }
}
