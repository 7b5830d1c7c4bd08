package io.arraylane.search;

/** An embedding in the form that tiles multiply. {@link ScoreBound} explains its parts. */
final class Image {
  /** The elements, of which the {@link TileFormat} uses one kind. The other is null. */
  float[] floats;

  int[] words;

  /** What the elements must be multiplied by. */
  float scale;

  /** One for each of {@link ScoreBound#prefixes}. */
  final float[] slacks;

  /** Not finite if the embedding has no bound. */
  float offset;

  /** How much of the offset is there to cover floating-point errors. */
  float margin;

  /** The length of the embedding itself. A distance does not need it. */
  float norm;

  Image(int prefixes) {
    slacks = new float[prefixes];
  }
}
