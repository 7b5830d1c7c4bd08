package io.arraylane.search;

import static io.arraylane.search.Searches.METRICS;
import static io.arraylane.search.Searches.awkward;
import static io.arraylane.search.Searches.measure;
import static io.arraylane.search.Searches.rows;
import static io.arraylane.search.Searches.score;
import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Tiles;
import io.arraylane.vector.Primitive;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScoreBoundTest {
  private static final int ROWS = 4;
  private static final int BLOCK_ROWS = 12;

  /** In either format, with or without axes, and after any prefix. */
  @Test
  void noScoreIsCloserThanItsBound() {
    long checked = 0;
    for (int seed = 0; seed < 1500; seed++) {
      Random random = new Random(seed * 7919L);
      Primitive precision = random.nextBoolean() ? Primitive.FLOAT : Primitive.DOUBLE;
      Measure measure = measure(METRICS.get(seed % 5), precision, Kernels.FASTEST);
      Goal goal = Goal.best(Ranking.best(1, random.nextBoolean()), Formula.SCORE);
      int size = new int[] {1, 5, 40, 70, 400}[random.nextInt(5)];
      SearchRows<Integer> rows =
          rows(precision, Stream.generate(awkward(random, size)).limit(BLOCK_ROWS).toList());
      ScoreBound bound = ScoreBound.around(rows.embeddings(), measure, goal).orElseThrow();
      Tiles tiles = Kernels.FASTEST.tiles();
      if (size < 100 && random.nextBoolean()) {
        PrincipalAxes axes = new PrincipalAxes(size, Kernels.FASTEST);
        Image[] images = images(bound, rows, new TileFormat.Floats(tiles, size));
        axes.add(Arrays.stream(images).limit(1 + seed % 7).map(image -> image.floats).toList());
        bound = bound.along(axes.first(1 + random.nextInt(size)));
      }
      TileFormat format =
          random.nextBoolean()
              ? new TileFormat.Floats(tiles, bound.depth())
              : new TileFormat.Shorts(
                  Kernels.FASTEST.shortTiles(), tiles.width(), bound.depth(), true);
      Image[] images = images(bound, rows, format);
      IntStream.range(0, format.rows()).forEach(r -> format.setRow(r, images[r]));
      IntStream.range(0, 2 * ROWS).forEach(column -> format.setColumn(column, images[column + 3]));

      float[] products = new float[format.rows() * tiles.width()];
      for (int prefix = 0; prefix < bound.prefixes().length; prefix++) {
        format.multiply(0, bound.prefixes()[prefix], products);
        for (int pair = 0; pair < ROWS * ROWS; pair++) {
          int left = pair / ROWS;
          int column = pair % ROWS;
          Image a = images[left];
          Image b = images[column + 3];
          Double score = score(measure, rows, left, rows, column + 3);
          if (Float.isFinite(a.offset) && Float.isFinite(b.offset)) {
            float upper =
                products[left * tiles.width() + column] * (bound.sign() * a.scale * b.scale)
                    + (a.slacks[prefix] * b.slacks[prefix] + (a.offset + b.offset));
            assertThat(upper).as("seed %d", seed).isGreaterThan(bound.closenessToReach(score));
            checked++;
          } else if (Float.isNaN(a.offset) || Float.isNaN(b.offset)) {
            assertThat(score).as("seed %d", seed).isNull();
          }
        }
      }
    }
    assertThat(checked).isGreaterThan(20_000);
  }

  private static Image[] images(ScoreBound bound, SearchRows<Integer> rows, TileFormat format) {
    Image[] images = new Image[BLOCK_ROWS];
    Arrays.setAll(images, unused -> new Image(bound.prefixes().length));
    int[] all = IntStream.range(0, BLOCK_ROWS).toArray();
    bound.fill(images, rows.embeddings(), all, BLOCK_ROWS, format);
    return images;
  }
}
