package io.arraylane.kernel;

/** The fallback and the reference. Eight sums hide the latency of an addition. */
final class ScalarTiles extends Tiles {
  private static final int WIDTH = 4;

  @Override
  public int width() {
    return WIDTH;
  }

  @Override
  void addTile(float[] panel, float[] rows, int start, int from, int to, float[] out, int at) {
    for (int row = 0; row < ROWS; row += 2) {
      float a0 = 0;
      float a1 = 0;
      float a2 = 0;
      float a3 = 0;
      float b0 = 0;
      float b1 = 0;
      float b2 = 0;
      float b3 = 0;
      for (int i = from; i < to; i++) {
        float a = rows[start + row + i * ROWS];
        float b = rows[start + row + i * ROWS + 1];
        a0 += a * panel[i * WIDTH];
        b0 += b * panel[i * WIDTH];
        a1 += a * panel[i * WIDTH + 1];
        b1 += b * panel[i * WIDTH + 1];
        a2 += a * panel[i * WIDTH + 2];
        b2 += b * panel[i * WIDTH + 2];
        a3 += a * panel[i * WIDTH + 3];
        b3 += b * panel[i * WIDTH + 3];
      }
      addRow(out, at + row * WIDTH, a0, a1, a2, a3);
      addRow(out, at + (row + 1) * WIDTH, b0, b1, b2, b3);
    }
  }

  private static void addRow(float[] out, int at, float s0, float s1, float s2, float s3) {
    out[at] += s0;
    out[at + 1] += s1;
    out[at + 2] += s2;
    out[at + 3] += s3;
  }

  @Override
  public int nextReaching(
      float[] products,
      float[] slopes,
      float[] bars,
      float[] norms,
      float[] offsets,
      int from,
      int count) {
    for (int row = from; row < count; row++) {
      for (int j = 0; j < WIDTH; j++) {
        if (reaches(products[row * WIDTH + j], slopes[j], norms[row], offsets[row], bars[j])) {
          return row;
        }
      }
    }
    return count;
  }
}
