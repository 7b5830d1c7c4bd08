package io.arraylane.function;

import io.arraylane.type.Primitives;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PrettyAttribute;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;

/** Shortens the long constant vectors in a column's name or a plan. */
final class ShortText {
  private static final Pattern NUMBERS = Pattern.compile("\\d[-\\d.eE, \\[\\]]{150,}\\d");
  private static final int SHOWN = 3;
  private static final int MANY_NUMBERS = 100;

  private ShortText() {}

  /** A hash tells two vectors apart, so that their columns have different names. */
  static String of(String text) {
    return NUMBERS
        .matcher(text)
        .replaceAll(
            run -> {
              String[] numbers = run.group().split(",", -1);
              return numbers.length <= 2 * SHOWN
                  ? run.group()
                  : summary(
                      List.of(numbers).subList(0, SHOWN),
                      numbers.length,
                      run.group().hashCode(),
                      numbers[numbers.length - 1]);
            });
  }

  /**
   * What to print for an argument: itself, unless it is a long constant. Spark prints a plan
   * several times as it runs a query, and to print every number first would take longer than to
   * plan.
   */
  static Expression of(Expression argument) {
    // A subclass has a short text of its own.
    if (!(argument instanceof Literal literal
        && literal.value() instanceof GenericArrayData list
        && list.getClass() == GenericArrayData.class
        && Primitives.valueType(literal.dataType()).isPresent())) {
      return argument;
    }
    Digest digest = new Digest();
    digest.add(list, (ArrayType) literal.dataType());
    if (digest.count < MANY_NUMBERS) {
      return argument;
    }
    int depth = Primitives.valueType(literal.dataType()).orElseThrow().depth();
    String numbers = summary(digest.first, digest.count, digest.hash, digest.last);
    return new PrettyAttribute("[".repeat(depth) + numbers + "]".repeat(depth), literal.dataType());
  }

  private static String summary(List<String> first, long count, int hash, Object last) {
    return "%s, ... %d more #%08x,%s"
        .formatted(String.join(",", first), count - SHOWN - 1, hash, last);
  }

  private static final class Digest {
    final List<String> first = new ArrayList<>();
    long count;
    int hash;
    Object last;

    void add(ArrayData list, ArrayType type) {
      for (int i = 0; i < list.numElements(); i++) {
        Object element = list.isNullAt(i) ? null : list.get(i, type.elementType());
        if (element instanceof ArrayData inner) {
          add(inner, (ArrayType) type.elementType());
          continue;
        }
        if (count++ < SHOWN) {
          first.add(String.valueOf(element));
        }
        hash = 31 * hash + Objects.hashCode(element);
        last = element;
      }
    }
  }
}
