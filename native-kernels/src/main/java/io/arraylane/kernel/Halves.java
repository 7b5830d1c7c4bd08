package io.arraylane.kernel;

/** The two floating formats of 16 bits: IEEE's float16, and bfloat16, the top half of a float. */
public final class Halves {
  private Halves() {}

  /** Exact, for subnormals too. */
  public static float fromFloat16(short half) {
    int magnitude = half & 0x7FFF;
    // In a float's places, the bits lack only the difference of the two exponents' biases.
    int bits =
        magnitude >= 0x7C00
            ? 0x7F800000 | magnitude << 13
            : Float.floatToRawIntBits(Float.intBitsToFloat(magnitude << 13) * 0x1p112f);
    return Float.intBitsToFloat((half & 0x8000) << 16 | bits);
  }

  public static float fromBfloat16(short half) {
    return Float.intBitsToFloat(half << 16);
  }

  public static short toFloat16(double value) {
    return rounded(value, 10, 15);
  }

  public static short toBfloat16(double value) {
    return rounded(value, 7, 127);
  }

  /** To the nearest, and a tie to the even. Beyond the range lies infinity. */
  private static short rounded(double value, int fractionBits, int bias) {
    int infinity = (2 * bias + 1) << fractionBits;
    if (Double.isNaN(value)) {
      return (short) (infinity | 1 << (fractionBits - 1));
    }
    int exponent = Math.max(Math.getExponent(value), 1 - bias);
    // The leading 1 of the significand adds itself to the exponent, as does a carry.
    double significand = Math.rint(Math.scalb(Math.abs(value), fractionBits - exponent));
    int magnitude = (int) Math.min(infinity, ((exponent + bias - 1) << fractionBits) + significand);
    return (short) (Double.doubleToRawLongBits(value) < 0 ? 0x8000 | magnitude : magnitude);
  }
}
