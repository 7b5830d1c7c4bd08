package io.arraylane.vector;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScratchTest {
  private final Scratch scratch = new Scratch();

  @Test
  void releasedArraysAreLentAgainInAnyOrder() {
    float[] floats = scratch.floats(768);
    long[] longs = scratch.longs(5000);
    float[] more = scratch.floats(768);
    assertThat(more).isNotSameAs(floats);
    assertThat(scratch.lentBytes()).isEqualTo(2 * 1024 * Float.BYTES + 8192 * Long.BYTES);
    scratch.release(1);
    assertThat(scratch.lentBytes()).isEqualTo(1024 * Float.BYTES);
    scratch.release(0);
    assertThat(scratch.longs(4097)).isSameAs(longs);
    assertThat(Set.of(scratch.floats(1024), scratch.floats(513))).isEqualTo(Set.of(floats, more));
  }

  @Test
  void aBufferOutlastsLaterLoans() {
    Buffer buffer = scratch.buffer();
    buffer.ints(1)[0] = 7;
    int mark = scratch.mark();
    scratch.ints(100);
    int[] grown = (int[]) buffer.grow(Primitive.INT, 100, 1);
    scratch.release(mark);
    assertThat(grown[0]).isEqualTo(7);
    assertThat(scratch.lentBytes()).isEqualTo(128 * Integer.BYTES);
    assertThat(scratch.ints(100)).isNotSameAs(grown);
  }

  @Test
  void aKeptVectorHoldsAllItsArraysAndNoOthers() {
    scratch.doubles(1000);
    FlatVector values =
        new FlatVector(Primitive.INT, scratch.ints(16), 0, 16, Validity.of(scratch.bytes(16)));
    ListVector lists = new ListVector(values, scratch.ints(16), 0, 1, Validity.ALL_VALID);
    scratch.longs(1000);
    ListViewVector views =
        new ListViewVector(
            lists, scratch.ints(16), scratch.ints(16), 0, 1, Validity.of(scratch.bytes(16)));
    scratch.releaseAllBut(0, new ConstantVector(views, 3));
    assertThat(scratch.lentBytes()).isEqualTo(4 * 16 * Integer.BYTES + 2 * 16);
  }

  @Test
  void sizesThatAreNoLongerNeededAreLetGo() {
    int bytes = (int) Scratch.BUDGET / 2;
    float[] first = scratch.floats(bytes / Float.BYTES);
    for (Primitive type :
        List.of(Primitive.SHORT, Primitive.INT, Primitive.LONG, Primitive.DOUBLE)) {
      scratch.release(0);
      scratch.array(type, bytes / type.bytes());
    }
    scratch.release(0);
    assertThat(scratch.floats(first.length) == first).as("lent again").isFalse();
  }

  @Test
  void eachThreadHasItsOwn() {
    Scratch own = Scratch.ofThread();
    assertThat(Scratch.ofThread()).isSameAs(own);
    assertThat(CompletableFuture.supplyAsync(Scratch::ofThread).join()).isNotSameAs(own);
  }
}
