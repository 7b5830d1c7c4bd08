package io.arraylane.kernel;

/** The fallback and the reference. Eight sums hide the latency of an addition. */
final class ScalarTiles extends Tiles {
  static final int WIDTH = 4;

  @Override
  public int width() {
    return WIDTH;
  }

  @Override
  public void multiply(float[] panel, float[][] rows, int depth, float[] products) {
    for (int row = 0; row < ROWS; row += 2) {
      float[] a = rows[row];
      float[] b = rows[row + 1];
      float a0 = 0;
      float a1 = 0;
      float a2 = 0;
      float a3 = 0;
      float b0 = 0;
      float b1 = 0;
      float b2 = 0;
      float b3 = 0;
      for (int i = 0; i < depth; i++) {
        a0 += a[i] * panel[i * WIDTH];
        b0 += b[i] * panel[i * WIDTH];
        a1 += a[i] * panel[i * WIDTH + 1];
        b1 += b[i] * panel[i * WIDTH + 1];
        a2 += a[i] * panel[i * WIDTH + 2];
        b2 += b[i] * panel[i * WIDTH + 2];
        a3 += a[i] * panel[i * WIDTH + 3];
        b3 += b[i] * panel[i * WIDTH + 3];
      }
      setRow(products, row * WIDTH, a0, a1, a2, a3);
      setRow(products, (row + 1) * WIDTH, b0, b1, b2, b3);
    }
  }

  private static void setRow(float[] out, int at, float s0, float s1, float s2, float s3) {
    out[at] = s0;
    out[at + 1] = s1;
    out[at + 2] = s2;
    out[at + 3] = s3;
  }

  @Override
  public boolean findReaching(
      float[] products, float[] rowCutoffs, float[] panelCutoffs, int[] hits) {
    int any = 0;
    for (int row = 0; row < ROWS; row++) {
      hits[row] = 0;
      for (int j = 0; j < WIDTH; j++) {
        float product = products[row * WIDTH + j];
        hits[row] |= product >= rowCutoffs[row] || product >= panelCutoffs[j] ? 1 << j : 0;
      }
      any |= hits[row];
    }
    return any != 0;
  }

  @Override
  public boolean findCandidates(
      float[] products, int rowCount, Terms rows, Terms columns, int first, int[] hits) {
    int any = 0;
    for (int row = 0; row < rowCount; row++) {
      int bits = 0;
      for (int j = 0; j < WIDTH; j++) {
        float value =
            products[row * WIDTH + j] * (rows.scales()[row] * columns.scales()[first + j])
                + rows.slacks()[row] * columns.slacks()[first + j]
                + (rows.offsets()[row] + columns.offsets()[first + j]);
        products[row * WIDTH + j] = value;
        bits |= value >= rows.cutoffs()[row] || value >= columns.cutoffs()[first + j] ? 1 << j : 0;
      }
      hits[row] = bits;
      any |= bits;
    }
    return any != 0;
  }
}
