package io.arraylane.function.cast;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;

/**
 * The sizes that a type claims, laid out for checking values against them.
 *
 * @param size N, or 0 unless the type is an array
 * @param parts a tree for each of the type's {@link Nesting#parts}; none if they claim no size
 */
record SizeTree(DataType type, int size, List<SizeTree> parts) {
  record Mismatch(int expected, int found) {}

  static SizeTree of(DataType type) {
    List<DataType> parts = Nesting.parts(type);
    return new SizeTree(
        type,
        FixedArrayType.sizeOf(type),
        parts.stream().anyMatch(Sizes::any)
            ? parts.stream().map(SizeTree::of).toList()
            : List.of());
  }

  /** Null if every array in the value has its size. */
  Mismatch firstMismatch(Object value) {
    if (value == null || claimsNothing()) {
      return null;
    } else if (value instanceof ArrayData list) {
      if (size != ANY_SIZE && list.numElements() != size) {
        return new Mismatch(size, list.numElements());
      }
      return parts.isEmpty() ? null : parts.get(0).firstMismatchAmong(list);
    } else if (value instanceof MapData map) {
      Mismatch inKeys = parts.get(0).firstMismatchAmong(map.keyArray());
      return inKeys != null ? inKeys : parts.get(1).firstMismatchAmong(map.valueArray());
    }
    Mismatch found = null;
    for (int i = 0; i < parts.size() && found == null; i++) {
      found = parts.get(i).firstMismatchAt((InternalRow) value, i);
    }
    return found;
  }

  /** The value with NULL for each array of a wrong size, and for a map with such a key. */
  Object withoutMismatches(Object value) {
    if (firstMismatch(value) == null) {
      return value;
    } else if (value instanceof ArrayData list) {
      return size != ANY_SIZE && list.numElements() != size ? null : parts.get(0).mendEach(list);
    } else if (value instanceof MapData map) {
      return parts.get(0).firstMismatchAmong(map.keyArray()) != null
          ? null
          : new ArrayBasedMapData(map.keyArray(), parts.get(1).mendEach(map.valueArray()));
    }
    Object[] fields = new Object[parts.size()];
    Arrays.setAll(fields, i -> parts.get(i).mendAt((InternalRow) value, i));
    return new GenericInternalRow(fields);
  }

  private boolean claimsNothing() {
    return size == ANY_SIZE && parts.isEmpty();
  }

  private Mismatch firstMismatchAmong(ArrayData values) {
    Mismatch found = null;
    for (int i = 0; i < values.numElements() && found == null; i++) {
      found = firstMismatchAt(values, i);
    }
    return found;
  }

  private Mismatch firstMismatchAt(SpecializedGetters values, int index) {
    return claimsNothing() || values.isNullAt(index)
        ? null
        : firstMismatch(values.get(index, type));
  }

  private ArrayData mendEach(ArrayData values) {
    Object[] mended = new Object[values.numElements()];
    Arrays.setAll(mended, i -> mendAt(values, i));
    return new GenericArrayData(mended);
  }

  private Object mendAt(SpecializedGetters values, int index) {
    return values.isNullAt(index) ? null : withoutMismatches(values.get(index, type));
  }
}
