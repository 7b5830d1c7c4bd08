package io.arraylane.parquet.decode;

import io.arraylane.type.Primitives;
import io.arraylane.vector.Primitive;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * How a file stores a list of numbers, or of such lists, perhaps inside structs. An entry's
 * definition level says how much of that nesting is there.
 *
 * @param structLevels for each struct around the list, outermost first, the least level at which it
 *     is not NULL
 * @param emptyLevels for each level of list, that of an empty one. Below it the list is NULL
 * @param valueLevel that of a number. Between it and the last empty level lies a NULL element
 */
public record ListLayout(
    ColumnPath path,
    Stored stored,
    Primitive type,
    List<Integer> structLevels,
    List<Integer> emptyLevels,
    int valueLevel) {
  /**
   * Adds a layout for each list that {@code wanted} is or holds. False if one is stored otherwise.
   *
   * @param field clipped to the fields of {@code wanted}, in their order
   */
  static boolean collect(Type field, DataType wanted, List<Type> above, List<ListLayout> found) {
    List<Type> nesting = new ArrayList<>(above);
    nesting.add(field);
    if (!(wanted instanceof StructType struct)) {
      return ofList(nesting, wanted).map(found::add).isPresent();
    }
    return !field.isPrimitive()
        && !field.isRepetition(Repetition.REPEATED)
        && field.getLogicalTypeAnnotation() == null
        && IntStream.range(0, struct.length())
            .allMatch(
                i ->
                    collect(
                        field.asGroupType().getType(i),
                        struct.fields()[i].dataType(),
                        nesting,
                        found));
  }

  /** {@code nesting} ends with the list's field, and is extended down to its numbers. */
  private static Optional<ListLayout> ofList(List<Type> nesting, DataType wanted) {
    List<Integer> structLevels =
        IntStream.range(1, nesting.size())
            .mapToObj(depth -> level(nesting.subList(0, depth)))
            .toList();
    List<Integer> emptyLevels = new ArrayList<>();
    DataType element = wanted;
    for (; element instanceof ArrayType list; element = list.elementType()) {
      int before = nesting.size();
      Type field = nesting.get(before - 1);
      boolean isBare = emptyLevels.isEmpty() && field.isRepetition(Repetition.REPEATED);
      if (isBare ? !field.isPrimitive() : !descend(field, nesting)) {
        return Optional.empty();
      }
      emptyLevels.add(level(nesting.subList(0, isBare ? before - 1 : before)));
    }
    Type leaf = nesting.get(nesting.size() - 1);
    Primitive type = Primitives.of(element).orElseThrow();
    ColumnPath path = ColumnPath.get(nesting.stream().map(Type::getName).toArray(String[]::new));
    return Optional.of(leaf)
        .filter(Type::isPrimitive)
        .flatMap(each -> Stored.of(each.asPrimitiveType(), type))
        .map(
            stored ->
                new ListLayout(path, stored, type, structLevels, emptyLevels, level(nesting)));
  }

  /** Adds the one or two levels from a list down to its element. False for another layout. */
  private static boolean descend(Type field, List<Type> nesting) {
    if (field.isPrimitive()
        || field.isRepetition(Repetition.REPEATED)
        || !LogicalTypeAnnotation.listType().equals(field.getLogicalTypeAnnotation())
        || field.asGroupType().getFieldCount() != 1
        || !field.asGroupType().getType(0).isRepetition(Repetition.REPEATED)) {
      return false;
    }
    Type repeated = field.asGroupType().getType(0);
    nesting.add(repeated);
    if (repeated.isPrimitive()) {
      return true;
    }
    GroupType group = repeated.asGroupType();
    nesting.add(group.getType(0));
    // By the format's rules for old files, a group under these names is itself the element.
    return group.getFieldCount() == 1
        && !group.getName().equals("array")
        && !group.getName().equals(field.getName() + "_tuple")
        && !group.getType(0).isRepetition(Repetition.REPEATED);
  }

  private static int level(List<Type> nesting) {
    return (int) nesting.stream().filter(each -> !each.isRepetition(Repetition.REQUIRED)).count();
  }

  int depth() {
    return emptyLevels.size();
  }
}
