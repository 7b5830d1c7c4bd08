package io.arraylane.kernel;

/**
 * The provider of every kernel. A query chooses one and hands it down. It travels to the executors
 * by name, so each JVM loads what its own processor can run.
 */
public enum Kernels {
  SCALAR,
  /** SIMD, unless this JVM has a {@link Simd#obstacle}. */
  FASTEST;

  private record Suite(
      Reductions reductions,
      Elementwise elementwise,
      Tiles tiles,
      ShortTiles shortTiles,
      Totals totals,
      IntegerSums integers) {}

  private static final class Scalar {
    static final Suite SUITE =
        new Suite(
            new ScalarReductions(),
            new ScalarElementwise(),
            new ScalarTiles(),
            new ScalarShortTiles(),
            new ScalarTotals(),
            new ScalarIntegerSums());
  }

  // A class of its own, so that the vector module is not touched until it is asked for.
  private static final class Fastest {
    static final Suite SUITE =
        new Suite(
            Simd.loadOr(Reductions.class, SCALAR.reductions()),
            Simd.loadOr(Elementwise.class, SCALAR.elementwise()),
            Simd.loadOr(Tiles.class, SCALAR.tiles()),
            Simd.loadOr(ShortTiles.class, SCALAR.shortTiles()),
            Simd.loadOr(Totals.class, SCALAR.totals()),
            Simd.loadOr(IntegerSums.class, SCALAR.integers()));
  }

  public Reductions reductions() {
    return suite().reductions();
  }

  public Elementwise elementwise() {
    return suite().elementwise();
  }

  public Tiles tiles() {
    return suite().tiles();
  }

  public ShortTiles shortTiles() {
    return suite().shortTiles();
  }

  public Totals totals() {
    return suite().totals();
  }

  public IntegerSums integers() {
    return suite().integers();
  }

  private Suite suite() {
    return this == SCALAR ? Scalar.SUITE : Fastest.SUITE;
  }
}
