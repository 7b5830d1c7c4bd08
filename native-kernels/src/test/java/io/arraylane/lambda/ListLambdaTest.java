package io.arraylane.lambda;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arraylane.eval.BatchFunction;
import io.arraylane.eval.ConstantValue;
import io.arraylane.eval.OversizedBatch;
import io.arraylane.eval.Workspace;
import io.arraylane.function.list.ListSize;
import io.arraylane.function.scalar.Division;
import io.arraylane.function.scalar.IntegerArithmetic;
import io.arraylane.kernel.Elementwise;
import io.arraylane.kernel.Kernels;
import io.arraylane.lambda.LambdaBody.Call;
import io.arraylane.lambda.LambdaBody.Capture;
import io.arraylane.lambda.LambdaBody.Parameter;
import io.arraylane.vector.ConstantVector;
import io.arraylane.vector.FixedSizeListVector;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.ListVector;
import io.arraylane.vector.ListViewVector;
import io.arraylane.vector.PiecewiseSequence;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Scratch;
import io.arraylane.vector.SequenceVector;
import io.arraylane.vector.Validity;
import io.arraylane.vector.ValueType;
import io.arraylane.vector.ValueVector;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The examples with which Vortex describes its model, on each layout that can hold them. */
class ListLambdaTest {
  private static final ValueType INT = ValueType.of(Primitive.INT);
  private static final LambdaBody ELEMENT = new Parameter(0, INT);
  private static final LambdaBody INDEX = new Parameter(1, INT);
  private static final LambdaBody CAPTURE = new Capture(0, INT);

  enum Layout {
    LIST,
    FIXED_SIZE,
    VIEW
  }

  @Test
  void indicesAreWrittenOutFromPieces() {
    int[] sizes = {2, 0, 3};
    assertThat(new PiecewiseSequence(new int[] {0, 1, 2}, sizes, 3, 0, 5).toArray(new Scratch()))
        .startsWith(0, 0, 2, 2, 2);
    assertThat(new PiecewiseSequence(new int[3], sizes, 3, 1, 5).toArray(new Scratch()))
        .startsWith(0, 1, 0, 1, 2);
  }

  @ParameterizedTest
  @EnumSource(names = {"LIST", "VIEW"})
  void capturesAndIndicesSpreadOverRaggedRows(Layout layout) {
    assertThat(
            transform(
                add(ELEMENT, CAPTURE),
                lists(layout, new int[][] {{1, 2}, {}, {3, 4, 5}}),
                ints(10, 20, 30)))
        .isEqualTo("[[11, 12], [], [33, 34, 35]]");
    assertThat(
            transform(
                add(add(ELEMENT, CAPTURE), INDEX),
                lists(layout, new int[][] {{10, 20}, {}, {30, 40, 50}}),
                ints(100, 200, 300)))
        .isEqualTo("[[110, 121], [], [330, 341, 352]]");
  }

  @ParameterizedTest
  @EnumSource
  void capturesAndIndicesSpreadOverEqualRows(Layout layout) {
    SequenceVector lists = lists(layout, new int[][] {{10, 20}, {30, 40}});
    assertThat(transform(add(add(ELEMENT, CAPTURE), INDEX), lists, ints(100, 300)))
        .isEqualTo("[[110, 121], [330, 341]]");
    assertThat(transform(add(ELEMENT, CAPTURE), lists, apply(new ListSize(), lists)))
        .isEqualTo("[[12, 22], [32, 42]]");
    assertThat(transform(add(ELEMENT, CAPTURE), lists.slice(1, 1), new ConstantVector(ints(1), 1)))
        .isEqualTo("[[31, 41]]");
  }

  @ParameterizedTest
  @EnumSource
  void anElementUnderANullRowNeverReachesTheBody(Layout layout) {
    SequenceVector lists = lists(layout, new int[][] {{1}, {0}, {4}});
    List<String> seen = new ArrayList<>();
    LambdaBody eight = new Call(new ConstantValue(INT, () -> ints(8)));
    LambdaBody body =
        new Call(
            new Division(false, Primitive.INT, true, Kernels.FASTEST),
            eight,
            new Call(spy(seen), ELEMENT));
    assertThat(
            transform(
                body,
                lists.withValidity(Validity.of(Validity.VALID, Validity.NULL, Validity.VALID))))
        .isEqualTo("[[8], NULL, [2]]");
    assertThat(seen).as("one call for the batch").containsExactly("[1, 4]");
    assertThat(transform(body, lists)).isEqualTo("[[8], FAILED, [2]]");
  }

  @Test
  void aSharedElementIsEvaluatedOncePerOccurrence() {
    List<String> seen = new ArrayList<>();
    SequenceVector views =
        new ListViewVector(
            ints(1, 2, 3, 0, 4),
            new int[] {1, 4, 0},
            new int[] {2, 1, 2},
            0,
            3,
            Validity.ALL_VALID);
    assertThat(transform(add(new Call(spy(seen), ELEMENT), CAPTURE), views, ints(10, 20, 30)))
        .isEqualTo("[[12, 13], [24], [31, 32]]");
    assertThat(seen).containsExactly("[2, 3, 4, 1, 2]");
  }

  @ParameterizedTest
  @EnumSource
  void capturesSpreadAgainInANestedLambda(Layout layout) {
    SequenceVector lists = lists(layout, new int[][] {{1, 2}, {3, 4}});
    LambdaBody inner = add(add(ELEMENT, CAPTURE), new Capture(1, INT));
    LambdaBody outer =
        new Call(
            ListLambda.transform(1, 2, inner),
            new Capture(0, INT.list()),
            ELEMENT,
            new Capture(1, INT));
    assertThat(transform(outer, lists, lists, ints(100, 200)))
        .isEqualTo("[[[102, 103], [103, 104]], [[206, 207], [207, 208]]]");
  }

  @Test
  void aLargeResultAsksForFewerRows() {
    SequenceVector lists =
        new FixedSizeListVector(ints(new int[2 * 1536]), 1536, 2, Validity.ALL_VALID);
    LambdaBody outer = new Call(ListLambda.transform(1, 0, ELEMENT), new Capture(0, INT.list()));
    BatchFunction square = ListLambda.transform(1, 1, outer);
    assertThatThrownBy(() -> apply(square, lists, lists)).isInstanceOf(OversizedBatch.class);
    SequenceVector one = (SequenceVector) apply(square, lists.slice(0, 1), lists.slice(0, 1));
    assertThat(((SequenceVector) one.elements()).elements().rows()).isEqualTo(1536 * 1536);
  }

  @Test
  void severalListsArePaddedToTheLongest() {
    BatchFunction zip = ListLambda.transform(2, 0, add(ELEMENT, new Parameter(1, INT)));
    SequenceVector left = lists(Layout.LIST, new int[][] {{1, 2}, {3}});
    SequenceVector right = lists(Layout.VIEW, new int[][] {{10}, {20, 30}});
    assertThat(text(apply(zip, left, right))).isEqualTo("[[11, NULL], [23, NULL]]");
  }

  @Test
  void oneTreeServesManyThreads() {
    BatchFunction shift = ListLambda.transform(1, 1, add(add(ELEMENT, CAPTURE), INDEX));
    SequenceVector lists = lists(Layout.LIST, new int[][] {{1, 2}, {3}});
    // A result would change under a later call, if the tree held any of its memory.
    List<ValueVector> results =
        IntStream.range(0, 200).parallel().mapToObj(i -> apply(shift, lists, ints(i, -i))).toList();
    for (int i = 0; i < results.size(); i++) {
      assertThat(text(results.get(i))).isEqualTo("[[%d, %d], [%d]]", 1 + i, 3 + i, 3 - i);
    }
  }

  @Test
  void aChainOfLambdasKeepsOnlyItsResultOnLoan() {
    int elements = 1 << 18;
    LambdaBody chain = new Parameter(0, INT.list());
    for (int i = 0; i < 40; i++) {
      chain = new Call(ListLambda.transform(1, 0, add(ELEMENT, INDEX)), chain);
    }
    ValueVector[] lists = {
      new FixedSizeListVector(ints(new int[elements]), elements / 2, 2, Validity.ALL_VALID)
    };
    Scratch scratch = new Scratch();
    SequenceVector result =
        (SequenceVector) chain.evaluate(2, lists, lists, new Workspace(scratch, () -> {}));
    assertThat(text(result.elements().slice(0, 3))).isEqualTo("[0, 40, 80]");
    assertThat(scratch.lentBytes()).isEqualTo((long) elements * Integer.BYTES);
  }

  @Test
  void layoutsRefuseImpossibleShapes() {
    assertThatThrownBy(() -> new FixedSizeListVector(ints(1, 2, 3), 2, 2, Validity.ALL_VALID))
        .hasMessage("3 elements are not 2 rows of width 2");
    assertThatThrownBy(() -> new ListVector(ints(1), new int[] {0, 2}, 0, 1, Validity.ALL_VALID))
        .hasMessageContaining("do not fit 1 elements");
  }

  /** Also checks that the result has the input's layout, and starts at its first element. */
  private static String transform(LambdaBody body, SequenceVector lists, ValueVector... captures) {
    ValueVector[] arguments =
        Stream.concat(Stream.of(lists), Arrays.stream(captures)).toArray(ValueVector[]::new);
    BatchFunction function = ListLambda.transform(1, captures.length, body);
    SequenceVector result = (SequenceVector) apply(function, arguments);
    assertThat(function.type()).isEqualTo(body.type().list());
    assertThat(result).hasSameClassAs(lists);
    assertThat(result.start(0)).isZero();
    return text(result);
  }

  private static ValueVector apply(BatchFunction function, ValueVector... arguments) {
    return function.apply(arguments[0].rows(), arguments, new Workspace(new Scratch(), () -> {}));
  }

  private static String text(ValueVector vector) {
    return IntStream.range(0, vector.rows())
        .mapToObj(
            row -> {
              if (vector.state(row) != Validity.VALID) {
                return vector.state(row) == Validity.NULL ? "NULL" : "FAILED";
              }
              return vector instanceof SequenceVector lists
                  ? text(lists.elements().slice(lists.start(row), lists.size(row)))
                  : String.valueOf(((FlatVector) vector).longAt(row));
            })
        .toList()
        .toString();
  }

  private static BatchFunction spy(List<String> seen) {
    return new BatchFunction(INT) {
      @Override
      protected ValueVector compute(int rows, ValueVector[] arguments, Workspace workspace) {
        seen.add(text(arguments[0]));
        return arguments[0];
      }
    };
  }

  private static LambdaBody add(LambdaBody a, LambdaBody b) {
    return new Call(
        new IntegerArithmetic(Elementwise.Operator.ADD, Primitive.INT, Validity.FAILED), a, b);
  }

  private static FlatVector ints(int... values) {
    return FlatVector.of(Primitive.INT, values);
  }

  /** The elements start after one that no row owns. */
  private static SequenceVector lists(Layout layout, int[][] rows) {
    FlatVector elements =
        ints(
            IntStream.concat(IntStream.of(-1), Arrays.stream(rows).flatMapToInt(Arrays::stream))
                .toArray());
    int[] sizes = Arrays.stream(rows).mapToInt(row -> row.length).toArray();
    int[] offsets =
        IntStream.rangeClosed(0, rows.length)
            .map(row -> 1 + Arrays.stream(sizes, 0, row).sum())
            .toArray();
    return switch (layout) {
      case LIST -> new ListVector(elements, offsets, 0, rows.length, Validity.ALL_VALID);
      case FIXED_SIZE ->
          new FixedSizeListVector(
              elements.slice(1, elements.rows() - 1), sizes[0], rows.length, Validity.ALL_VALID);
      case VIEW -> new ListViewVector(elements, offsets, sizes, 0, rows.length, Validity.ALL_VALID);
    };
  }
}
