package io.arraylane.type.stored;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.interop.Scala;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Sizes;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Sizes in field metadata: our stored format. Each field, at any depth, has the keys for the lists
 * between it and the next struct.
 */
public final class StoredSizes {
  /** A long: the size of the field itself. Lance uses the same key. */
  public static final String SIZE = "arrow.fixed-size-list.size";

  /** A string such as {@code 2,0}: the size of each list inside, outermost first, or 0 for none. */
  public static final String NESTED_SIZES = "arraylane.nested-sizes";

  /**
   * On a STRING column that holds arrays as text: the JSON of a struct whose field has their type.
   */
  public static final String TEXT_TYPE = "arraylane.text-type";

  /**
   * Beside a size: {@code declared} if it binds, or {@code hint}. The first stored format has no
   * such key; its sizes bind in a table, and are hints in a file.
   */
  public static final String KIND = "arraylane.size-kind";

  private static final String DECLARED = "declared";
  private static final String HINT = "hint";

  private StoredSizes() {}

  /** The field with keys for the sizes of {@code hinted}, of which none will bind a reader. */
  public static StructField forFile(StructField field, DataType hinted) {
    return stamp(field, hinted, false);
  }

  /** The field with keys that bind for its own sizes, or else with those of {@code hinted}. */
  public static StructField forTable(StructField field, DataType hinted) {
    return stamp(field, hinted, true);
  }

  /** The field with keys that bind for its own sizes, and any other keys marked as hints. */
  public static StructField forTable(StructField field) {
    return forTable(field, hinted(field));
  }

  private static StructField stamp(StructField field, DataType hinted, boolean inTable) {
    DataType type = field.dataType();
    boolean isDeclared = !keys(type).equals(Metadata.empty());
    boolean binds = inTable && isDeclared;
    Metadata keys = keys(binds ? type : hinted);
    MetadataBuilder metadata = withoutKeys(field).withMetadata(keys);
    // A file's copy keeps the very schema of the original.
    boolean isCopy = !inTable && !isDeclared && metadata.build().equals(field.metadata());
    if (!keys.equals(Metadata.empty()) && !isCopy) {
      metadata.putString(KIND, binds ? DECLARED : HINT);
    }
    return new StructField(
        field.name(), stampFields(type, hinted, inTable), field.nullable(), metadata.build());
  }

  private static DataType stampFields(DataType type, DataType hinted, boolean inTable) {
    List<DataType> parts = Nesting.parts(hinted);
    if (type instanceof StructType struct) {
      StructField[] fields = new StructField[struct.size()];
      Arrays.setAll(fields, i -> stamp(struct.fields()[i], parts.get(i), inTable));
      return new StructType(fields);
    }
    return Nesting.mapParts(type, (i, part) -> stampFields(part, parts.get(i), inTable));
  }

  private static Metadata keys(DataType type) {
    MetadataBuilder keys = new MetadataBuilder();
    if (type instanceof FixedArrayType fixed) {
      keys.putLong(SIZE, fixed.size());
    }
    List<Integer> nested = innerLists(type).map(FixedArrayType::sizeOf).toList();
    if (nested.stream().anyMatch(size -> size != ANY_SIZE)) {
      keys.putString(
          NESTED_SIZES, nested.stream().map(String::valueOf).collect(Collectors.joining(",")));
    }
    return keys.build();
  }

  private static MetadataBuilder withoutKeys(StructField field) {
    return new MetadataBuilder()
        .withMetadata(field.metadata())
        .remove(SIZE)
        .remove(NESTED_SIZES)
        .remove(KIND);
  }

  /** Whether the field's keys, or those of a field inside it, give any size. */
  public static boolean hasKeys(StructField field) {
    return Sizes.any(hinted(withErasedType(field)));
  }

  /** The schema with a change to each column that {@link #hasKeys}. */
  public static StructType mapKeyed(StructType schema, UnaryOperator<StructField> change) {
    return (StructType) mapFields(schema, field -> hasKeys(field) ? change.apply(field) : field);
  }

  /** The field as a catalog holds it: a plain list, and keys. */
  public static StructField stored(StructField field) {
    return Sizes.any(field.dataType()) ? withErasedType(forTable(field)) : field;
  }

  /** The field as a format without lists holds it. */
  public static StructField storedAsText(StructField field) {
    String type =
        new StructType(
                new StructField[] {
                  stored(new StructField(field.name(), field.dataType(), true, Metadata.empty()))
                })
            .json();
    Metadata metadata = withoutKeys(field).putString(TEXT_TYPE, type).build();
    return new StructField(field.name(), DataTypes.StringType, field.nullable(), metadata);
  }

  /** The type of the arrays in a column that was {@link #storedAsText}. */
  public static Optional<DataType> textType(StructField field) {
    if (!(field.dataType() instanceof StringType)
        || !(value(field, TEXT_TYPE) instanceof String json)) {
      return Optional.empty();
    }
    try {
      return Optional.of(restore(((StructType) DataType.fromJson(json)).fields()[0]))
          .filter(Sizes::any);
    } catch (Exception malformed) {
      return Optional.empty();
    }
  }

  /** The type that a user declared for a stored column. */
  public static DataType declared(StructField field) {
    return textType(field).orElseGet(() -> restore(field));
  }

  /** The type of a table's field, with the sizes that bind. */
  public static DataType restore(StructField field) {
    return restore(field, kind -> !HINT.equals(kind));
  }

  /** The field's type with only the sizes whose keys say that they were declared. */
  public static DataType markedDeclared(StructField field) {
    return restore(field, DECLARED::equals);
  }

  /** The field's type with every size that its keys give. */
  public static DataType hinted(StructField field) {
    return restore(field, kind -> true);
  }

  /** Malformed or absurd keys are ignored. */
  private static DataType restore(StructField field, Predicate<Object> takesKind) {
    DataType type = field.dataType();
    if (Nesting.parts(type).isEmpty()) {
      return type;
    }
    DataType sized = mapFields(type, inner -> Nesting.withType(inner, restore(inner, takesKind)));
    if (takesKind.test(value(field, KIND))) {
      sized = Sizes.complete(sized, withOwnKeys(field));
    }
    return Sizes.exceededLimit(sized).isPresent() ? type : sized;
  }

  private static DataType withOwnKeys(StructField field) {
    DataType type = field.dataType();
    if (value(field, NESTED_SIZES) instanceof String text) {
      List<String> sizes = List.of(text.split(",", -1));
      if (sizes.size() == innerLists(type).count()
          && sizes.stream().allMatch(size -> size.matches("[0-9]{1,6}"))) {
        type = withInnerSizes(type, sizes.stream().map(Long::valueOf).iterator());
      }
    }
    return value(field, SIZE) instanceof Long size ? withSize(type, size) : type;
  }

  /** The type itself, unless it is a list and the size is possible. */
  public static DataType withSize(DataType type, long size) {
    return type instanceof ArrayType list && size >= 1 && size <= FixedArrayType.MAX_SIZE
        ? new FixedArrayType(list.elementType(), (int) size)
        : type;
  }

  private static StructField withErasedType(StructField field) {
    return Nesting.withType(field, Sizes.erase(field.dataType()));
  }

  private static Object value(StructField field, String key) {
    return Scala.optional(field.metadata().map().get(key)).orElse(null);
  }

  private static Stream<DataType> innerLists(DataType type) {
    return type instanceof StructType
        ? Stream.empty()
        : Nesting.parts(type).stream()
            .flatMap(
                part ->
                    Stream.concat(
                        Stream.of(part).filter(ArrayType.class::isInstance), innerLists(part)));
  }

  private static DataType withInnerSizes(DataType type, Iterator<Long> sizes) {
    return type instanceof StructType
        ? type
        : Nesting.mapParts(
            type,
            (i, part) -> {
              long size = part instanceof ArrayType ? sizes.next() : 0;
              return withSize(withInnerSizes(part, sizes), size);
            });
  }

  /** Changes the fields of the nearest structs. */
  private static DataType mapFields(DataType type, UnaryOperator<StructField> change) {
    return type instanceof StructType struct
        ? new StructType(Arrays.stream(struct.fields()).map(change).toArray(StructField[]::new))
        : Nesting.mapParts(type, (i, part) -> mapFields(part, change));
  }
}
