package io.arraylane.kernel;

/** The reference. Without SIMD, 16 bits save nothing. */
final class ScalarShortTiles extends ShortTiles {
  private static final int WIDTH = ScalarTiles.WIDTH;

  @Override
  public boolean isFaster() {
    return false;
  }

  @Override
  float largerHalfSquare(float[] values, int from, int to) {
    float[] squares = new float[2];
    for (int i = from; i < to; i++) {
      squares[i / HALF_CHUNK % 2] += values[i] * values[i];
    }
    return Math.max(squares[0], squares[1]);
  }

  @Override
  public float round(float[] values, int depth, float factor, int[] words) {
    float square = 0;
    for (int word = 0; word < depth / 2; word++) {
      int at = word / HALF_CHUNK * CHUNK + word % HALF_CHUNK;
      float low = values[at] * factor;
      float high = values[at + HALF_CHUNK] * factor;
      float lowError = low - (float) Math.rint(low);
      float highError = high - (float) Math.rint(high);
      square += lowError * lowError + highError * highError;
      words[word] = ((int) Math.rint(low) & 0xFFFF) | (int) Math.rint(high) << Short.SIZE;
    }
    return square;
  }

  @Override
  public void multiply(int[] panel, int[][] rows, int depth, short[] sums, float[] products) {
    for (int at = 0; at < ROWS * WIDTH; at++) {
      long sum = 0;
      for (int i = 0; i < depth / 2; i++) {
        int a = rows[at / WIDTH][i];
        int b = panel[i * WIDTH + at % WIDTH];
        sum += (long) (short) a * (short) b + (long) (a >> Short.SIZE) * (b >> Short.SIZE);
      }
      products[at] = (float) sum;
    }
  }
}
