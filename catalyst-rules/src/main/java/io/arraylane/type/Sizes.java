package io.arraylane.type;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.interop.Errors;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Finds, removes, copies and compares the sizes that a type claims at any depth. */
public final class Sizes {
  private Sizes() {}

  /** Whether the type is or holds an ARRAY(N). Every rule asks this first, so it is kept cheap. */
  public static boolean any(DataType type) {
    if (type instanceof ArrayType list) {
      return list instanceof FixedArrayType || any(list.elementType());
    } else if (type instanceof MapType map) {
      return any(map.keyType()) || any(map.valueType());
    } else if (type instanceof StructType struct) {
      for (StructField field : struct.fields()) {
        if (any(field.dataType())) {
          return true;
        }
      }
    }
    return false;
  }

  /** The type with a plain list for each array. */
  public static DataType erase(DataType type) {
    return any(type) ? Nesting.mapParts(eraseOuter(type), (i, part) -> erase(part)) : type;
  }

  public static DataType eraseOuter(DataType type) {
    return type instanceof FixedArrayType fixed ? new ArrayType(fixed.elementType(), true) : type;
  }

  /** {@code type} with the sizes of {@code template}, as deep as the two are nested alike. */
  public static DataType copy(DataType template, DataType type) {
    if (!Nesting.alike(template, type)) {
      return type;
    }
    List<DataType> parts = Nesting.parts(template);
    DataType copy = Nesting.mapParts(eraseOuter(type), (i, part) -> copy(parts.get(i), part));
    return template instanceof FixedArrayType fixed
        ? new FixedArrayType(((ArrayType) copy).elementType(), fixed.size())
        : copy;
  }

  /** {@code type} with the sizes of {@code extra} wherever it has none of its own. */
  public static DataType complete(DataType type, DataType extra) {
    if (!any(extra) || !Nesting.alike(type, extra)) {
      return type;
    }
    List<DataType> parts = Nesting.parts(extra);
    DataType inner = Nesting.mapParts(type, (i, part) -> complete(part, parts.get(i)));
    return extra instanceof FixedArrayType fixed && !(type instanceof FixedArrayType)
        ? new FixedArrayType(((ArrayType) inner).elementType(), fixed.size())
        : inner;
  }

  /**
   * {@code type} with the sizes on which all of {@code sources} agree, and no others. An untyped
   * NULL agrees with any size.
   */
  public static DataType common(List<DataType> sources, DataType type) {
    List<DataType> typed = sources.stream().filter(each -> !(each instanceof NullType)).toList();
    if (typed.isEmpty() || !typed.stream().allMatch(each -> Nesting.alike(each, type))) {
      return erase(type);
    }
    DataType common =
        Nesting.mapParts(
            eraseOuter(type),
            (i, part) -> common(typed.stream().map(t -> Nesting.parts(t).get(i)).toList(), part));
    List<Integer> sizes = typed.stream().map(FixedArrayType::sizeOf).distinct().toList();
    return sizes.size() == 1 && sizes.get(0) != ANY_SIZE
        ? new FixedArrayType(((ArrayType) common).elementType(), sizes.get(0))
        : common;
  }

  /** Whether the two claim the same sizes in the same places, whatever their elements. */
  public static boolean same(DataType left, DataType right) {
    if (!any(left) && !any(right)) {
      return true;
    }
    if (!Nesting.alike(left, right)
        || FixedArrayType.sizeOf(left) != FixedArrayType.sizeOf(right)) {
      return false;
    }
    List<DataType> ours = Nesting.parts(left);
    List<DataType> theirs = Nesting.parts(right);
    return IntStream.range(0, ours.size()).allMatch(i -> same(ours.get(i), theirs.get(i)));
  }

  /** What {@code typeof} gives: Spark's catalog string, with sizes. */
  public static String describe(DataType type) {
    if (!any(type)) {
      return type.catalogString();
    } else if (type instanceof FixedArrayType fixed) {
      return describe(fixed.elementType()) + "[" + fixed.size() + "]";
    } else if (type instanceof StructType struct) {
      return Arrays.stream(struct.fields())
          .map(field -> field.name() + ":" + describe(field.dataType()))
          .collect(Collectors.joining(",", "struct<", ">"));
    }
    return Nesting.parts(type).stream()
        .map(Sizes::describe)
        .collect(Collectors.joining(",", type.typeName() + "<", ">"));
  }

  /** The limit on nested sizes that the type exceeds, if any. */
  public static Optional<String> exceededLimit(DataType type) {
    return exceededLimit(type, 1, 0);
  }

  public static void requireWithinLimits(DataType type) {
    Optional<String> limit = exceededLimit(type);
    if (limit.isPresent()) {
      throw Errors.atAnalysis(describe(type), limit.get());
    }
  }

  private static Optional<String> exceededLimit(DataType type, long elements, int depth) {
    if (elements > FixedArrayType.MAX_ELEMENTS) {
      return Optional.of(
          "the product of nested array sizes must be at most " + FixedArrayType.MAX_ELEMENTS);
    } else if (depth > FixedArrayType.MAX_DEPTH) {
      return Optional.of(
          "arrays may be nested at most %d deep".formatted(FixedArrayType.MAX_DEPTH));
    }
    long within = elements * Math.max(1, FixedArrayType.sizeOf(type));
    int below = type instanceof FixedArrayType ? depth + 1 : depth;
    for (DataType part : Nesting.parts(type)) {
      Optional<String> limit = exceededLimit(part, within, below);
      if (limit.isPresent()) {
        return limit;
      }
    }
    return Optional.empty();
  }
}
