package io.arraylane.analysis.size;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.Nesting;
import io.arraylane.type.Relabel;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ArrayRepeat;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapFromArrays;
import org.apache.spark.sql.catalyst.expressions.MapKeys;
import org.apache.spark.sql.catalyst.expressions.MapValues;
import org.apache.spark.sql.catalyst.expressions.objects.AssertNotNull;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;

/**
 * The sizes that a query's rows are known to have before any is read, such as 3 for {@code array(a,
 * b, c)}. Its types do not tell: to fit a table, Spark casts each value to a plain list, or takes
 * it apart and builds it again.
 */
public final class KnownSizes extends UndeclaredSizes {
  // The unions of which every row reaches the output. A filter may drop a branch of any other.
  private final Set<Union> whole = new HashSet<>();
  private final Comparator<Integer> order;

  private KnownSizes(Comparator<Integer> order) {
    this.order = order;
  }

  /**
   * The types of the query's columns, twice: with the least size that some row is known to have in
   * each place, and with the greatest. If any known size is wrong, one of these two is. A size of 0
   * is that of an empty list here.
   */
  public static List<List<DataType>> extremes(LogicalPlan query) {
    return Stream.of(Comparator.<Integer>naturalOrder(), Comparator.<Integer>reverseOrder())
        .map(
            order -> {
              KnownSizes sizes = new KnownSizes(order);
              sizes.addWhole(query);
              return sizes.output(sizes.visit(query));
            })
        .toList();
  }

  private void addWhole(LogicalPlan node) {
    if (node instanceof Union union) {
      whole.add(union);
    }
    if (node instanceof Union
        || node instanceof Project
        || node instanceof SubqueryAlias
        || node instanceof WithCTE) {
      Scala.list(node.children()).forEach(this::addWhole);
    }
  }

  @Override
  DataType merge(LogicalPlan node, List<DataType> types, DataType own) {
    return node instanceof Union union && whole.contains(union)
        ? extreme(types, own)
        : super.merge(node, types, own);
  }

  @Override
  DataType ofCall(Expression call) {
    if (call instanceof Cast || call instanceof Relabel || call instanceof AssertNotNull) {
      return of(call.children().head());
    } else if (call instanceof If choice
        && choice.predicate() instanceof IsNull
        && choice.trueValue() instanceof Literal literal
        && literal.value() == null) {
      return of(choice.falseValue());
    } else if (call instanceof ArrayTransform transform
        && transform.function() instanceof LambdaFunction lambda) {
      return Nesting.mapParts(of(transform.argument()), (i, element) -> of(lambda.function()));
    } else if (call instanceof CreateArray) {
      List<DataType> elements = Trees.children(call).stream().map(this::of).toList();
      return new FixedArrayType(extreme(elements, elementOf(call)), elements.size());
    } else if (call instanceof Literal literal && literal.value() instanceof ArrayData list) {
      return new FixedArrayType(elementOf(call), list.numElements());
    } else if (call instanceof ArrayRepeat repeat
        && repeat.right() instanceof Literal literal
        && literal.value() instanceof Integer count) {
      return new FixedArrayType(elementOf(call), Math.max(count, 0));
    }
    // Any other call might pick among its arguments' values by their sizes.
    boolean onlyRegroups =
        call instanceof GetStructField
            || call instanceof CreateNamedStruct
            || call instanceof MapFromArrays
            || call instanceof MapKeys
            || call instanceof MapValues;
    return onlyRegroups ? ifDeclared(call) : call.dataType();
  }

  private static DataType elementOf(Expression list) {
    return ((ArrayType) list.dataType()).elementType();
  }

  /** {@code type} with, in each place, the size that comes first among those of {@code sources}. */
  private DataType extreme(List<DataType> sources, DataType type) {
    List<DataType> alike = sources.stream().filter(each -> Nesting.alike(each, type)).toList();
    DataType inner =
        Nesting.mapParts(
            type,
            (i, part) ->
                extreme(alike.stream().map(each -> Nesting.parts(each).get(i)).toList(), part));
    return alike.stream()
        .filter(FixedArrayType.class::isInstance)
        .map(FixedArrayType::sizeOf)
        .min(order)
        .<DataType>map(size -> new FixedArrayType(((ArrayType) inner).elementType(), size))
        .orElse(inner);
  }
}
