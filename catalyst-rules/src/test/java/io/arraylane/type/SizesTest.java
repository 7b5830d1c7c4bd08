package io.arraylane.type;

import static org.apache.spark.sql.types.DataTypes.FloatType;
import static org.apache.spark.sql.types.DataTypes.IntegerType;
import static org.apache.spark.sql.types.DataTypes.NullType;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;

class SizesTest {
  private static final DataType LIST = list(IntegerType);
  private static final DataType PAIR = array(IntegerType, 2);
  private static final DataType TRIPLE = array(IntegerType, 3);

  @Test
  void findsAndErasesASizeAtAnyDepth() {
    List<UnaryOperator<DataType>> places =
        List.of(
            type -> type,
            SizesTest::list,
            type -> map(type, IntegerType),
            type -> map(IntegerType, type),
            type -> list(struct(IntegerType, type)));
    for (UnaryOperator<DataType> place : places) {
      assertThat(Sizes.any(place.apply(PAIR))).isTrue();
      assertThat(Sizes.any(place.apply(LIST))).isFalse();
      assertThat(Sizes.erase(place.apply(PAIR))).isEqualTo(place.apply(LIST));
    }
  }

  @Test
  void erasingTheOuterSizeKeepsTheInner() {
    assertThat(Sizes.eraseOuter(array(PAIR, 3))).isEqualTo(list(PAIR));
  }

  @Test
  void copiesSizesAndKeepsElements() {
    assertThat(Sizes.copy(struct(PAIR, LIST), struct(list(FloatType), TRIPLE)))
        .isEqualTo(struct(array(FloatType, 2), LIST));
  }

  @Test
  void copiesOnlyAsDeepAsTheTypesAreAlike() {
    assertThat(Sizes.copy(PAIR, list(TRIPLE))).isEqualTo(array(TRIPLE, 2));
    assertThat(Sizes.copy(struct(PAIR), struct(LIST, LIST))).isEqualTo(struct(LIST, LIST));
    assertThat(Sizes.copy(PAIR, IntegerType)).isEqualTo(IntegerType);
  }

  @Test
  void keepsOnlyTheSizesThatAllShare() {
    assertThat(Sizes.common(List.of(PAIR, array(FloatType, 2), NullType), LIST)).isEqualTo(PAIR);
    assertThat(Sizes.common(List.of(PAIR, TRIPLE), PAIR)).isEqualTo(LIST);
    assertThat(Sizes.common(List.of(PAIR, LIST), PAIR)).isEqualTo(LIST);
    assertThat(Sizes.common(List.of(PAIR, IntegerType), PAIR)).isEqualTo(LIST);
    assertThat(Sizes.common(List.of(NullType), PAIR)).isEqualTo(LIST);
    assertThat(Sizes.common(List.of(array(PAIR, 4), array(PAIR, 5)), list(LIST)))
        .isEqualTo(list(PAIR));
  }

  @Test
  void comparesSizesAndNotElements() {
    assertThat(Sizes.same(list(PAIR), list(array(FloatType, 2)))).isTrue();
    assertThat(Sizes.same(LIST, IntegerType)).isTrue();
    assertThat(Sizes.same(PAIR, TRIPLE)).isFalse();
    assertThat(Sizes.same(LIST, PAIR)).isFalse();
    assertThat(Sizes.same(array(LIST, 2), list(PAIR))).isFalse();
    assertThat(Sizes.same(map(PAIR, LIST), map(LIST, PAIR))).isFalse();
  }

  @Test
  void describesTheOutermostSizeLast() {
    assertThat(Sizes.describe(struct(array(PAIR, 3), map(IntegerType, list(PAIR)), LIST)))
        .isEqualTo("struct<f0:int[2][3],f1:map<int,array<int[2]>>,f2:array<int>>");
  }

  @Test
  void limitsTheProductOfNestedSizes() {
    DataType row = array(IntegerType, 4096);
    assertThat(Sizes.exceededLimit(array(struct(row, row), 4096))).isEmpty();
    assertThatThrownBy(() -> Sizes.requireWithinLimits(array(list(row), 4097)))
        .hasMessageContainingAll("array<int[4096]>[4097]", "at most 16777216");
  }

  @Test
  void limitsTheDepthOfArraysButNotOfLists() {
    DataType deepest = IntegerType;
    for (int depth = 0; depth < FixedArrayType.MAX_DEPTH; depth++) {
      deepest = array(deepest, 1);
    }
    assertThat(Sizes.exceededLimit(list(deepest))).isEmpty();
    assertThat(Sizes.exceededLimit(array(deepest, 1)))
        .contains("arrays may be nested at most 32 deep");
  }

  private static DataType array(DataType element, int size) {
    return new FixedArrayType(element, size);
  }

  private static DataType list(DataType element) {
    return new ArrayType(element, true);
  }

  private static DataType map(DataType key, DataType value) {
    return new MapType(key, value, true);
  }

  private static DataType struct(DataType... fields) {
    StructType struct = new StructType();
    for (DataType field : fields) {
      struct = struct.add("f" + struct.size(), field);
    }
    return struct;
  }
}
