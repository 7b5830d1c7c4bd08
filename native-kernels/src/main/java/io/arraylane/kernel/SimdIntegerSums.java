package io.arraylane.kernel;

import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/** Elements widen to the lanes of an int register, whose sums are exact for a block. */
final class SimdIntegerSums extends IntegerSums {
  private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
  private static final int LANES = INTS.length();
  // No register is narrower than 64 bits, so with four lanes a load takes more bytes than it uses.
  private static final VectorSpecies<Byte> BYTES =
      VectorSpecies.of(byte.class, VectorShape.forBitSize(Math.max(64, LANES * Byte.SIZE)));
  private static final VectorSpecies<Short> SHORTS =
      VectorSpecies.of(short.class, VectorShape.forBitSize(LANES * Short.SIZE));
  // So many products of numbers from -256 to 255 fit an int.
  private static final int BLOCK = 1 << 14;
  private static final IntegerSums SCALAR = new ScalarIntegerSums();

  @Override
  public long dot(byte[] a, int aFrom, byte[] b, int bFrom, int size) {
    long total = 0;
    int i = 0;
    for (int last = size - BYTES.length(); i <= last; ) {
      IntVector sum = IntVector.zero(INTS);
      for (int end = i + Math.min(last - i, BLOCK - LANES); i <= end; i += LANES) {
        sum = widened(a, aFrom + i).mul(widened(b, bFrom + i)).add(sum);
      }
      total += sum.reduceLanes(VectorOperators.ADD);
    }
    return total + SCALAR.dot(a, aFrom + i, b, bFrom + i, size - i);
  }

  @Override
  public long dot(short[] a, int aFrom, short[] b, int bFrom, int size) {
    long total = 0;
    int i = 0;
    for (int last = size - LANES; i <= last; ) {
      int start = i;
      IntVector sum = IntVector.zero(INTS);
      IntVector bits = sum;
      for (int end = i + Math.min(last - i, BLOCK - LANES); i <= end; i += LANES) {
        IntVector x = widened(a, aFrom + i);
        IntVector y = widened(b, bFrom + i);
        sum = x.mul(y).add(sum);
        bits = x.or(y).or(bits);
      }
      if (bits.reduceLanes(VectorOperators.OR) >>> Byte.SIZE != 0) {
        // These are not unsigned bytes, so the sum may have overflowed.
        i = start;
        break;
      }
      total += sum.reduceLanes(VectorOperators.ADD);
    }
    return total + SCALAR.dot(a, aFrom + i, b, bFrom + i, size - i);
  }

  private static IntVector widened(byte[] values, int at) {
    return (IntVector)
        ByteVector.fromArray(BYTES, values, at).convertShape(VectorOperators.B2I, INTS, 0);
  }

  private static IntVector widened(short[] values, int at) {
    return (IntVector)
        ShortVector.fromArray(SHORTS, values, at).convertShape(VectorOperators.S2I, INTS, 0);
  }
}
