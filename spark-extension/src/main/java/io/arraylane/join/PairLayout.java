package io.arraylane.join;

import io.arraylane.interop.Scala;
import io.arraylane.interop.Trees;
import io.arraylane.lowering.RowInput;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import scala.collection.immutable.Seq;

/**
 * How a pair is laid out. Conditions see the left payload, the right payload and then the score. A
 * pair that was found is the left row's number, the score's position, and the output's columns.
 *
 * @param beforeScore the conditions before the first that needs the score; they may guard it
 */
record PairLayout(
    JoinSide left,
    JoinSide right,
    Expression beforeScore,
    Expression afterScore,
    List<Expression> found,
    DataType scoreType)
    implements Serializable {
  static final int LEFT_NUMBER = 0;
  static final int POSITION = 1;

  static PairLayout of(
      JoinSide left,
      JoinSide right,
      Attribute score,
      Seq<Expression> conditions,
      Seq<Attribute> output) {
    Attribute leftNumber = number();
    Attribute position = number();
    Seq<Attribute> joined =
        Scala.seq(
            Stream.of(
                    List.of(leftNumber),
                    left.carried(),
                    List.of(number()),
                    right.carried(),
                    List.of(score, position))
                .flatMap(List::stream)
                .map(column -> column.withNullability(true))
                .toList());
    List<Expression> tests = Scala.list(conditions);
    int guards = (int) tests.stream().takeWhile(test -> !test.references().contains(score)).count();
    Function<List<Expression>, Expression> all =
        some -> Trees.bind(some.stream().reduce(And::new).orElse(Literal.TrueLiteral()), joined);
    return new PairLayout(
        left,
        right,
        all.apply(tests.subList(0, guards)),
        all.apply(tests.subList(guards, tests.size())),
        Stream.concat(Stream.of(leftNumber, position), Scala.list(output).stream())
            .map(column -> Trees.bind(column, joined))
            .toList(),
        score.dataType());
  }

  int columns() {
    return found.size();
  }

  UnsafeProjection toOutput() {
    return RowInput.projection(
        IntStream.range(POSITION + 1, columns())
            .<Expression>mapToObj(i -> new BoundReference(i, found.get(i).dataType(), true))
            .toList());
  }

  private static Attribute number() {
    return DataTypeUtils.toAttribute(
        new StructField("number", DataTypes.LongType, false, Metadata.empty()));
  }
}
