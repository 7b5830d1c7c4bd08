package io.arraylane.index;

import io.arraylane.index.CellSource.InvertedList;
import io.arraylane.index.CellSource.Range;
import io.arraylane.kernel.Kernels;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** The subcells of one cell, in all its lists. A list without a directory is one subcell. */
final class Subcells {
  /** The centroids of consecutive subcells, less that of the cell. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Directory(int first, float[][] centroids) {}

  final List<Range> ranges = new ArrayList<>();
  private final List<Directory> directories = new ArrayList<>();
  private final float[] centroid;
  private final Kernels kernels;

  private Subcells(float[] centroid, Kernels kernels) {
    this.centroid = centroid;
    this.kernels = kernels;
  }

  /** Starts to read the cell's directories. The result waits for them. */
  static Supplier<Subcells> read(Codebook codebook, int cell, CellSource source, Kernels kernels) {
    List<InvertedList> lists = source.lists(cell);
    List<Iterator<ByteBuffer>> reads =
        lists.stream().map(list -> source.read(list.directory())).toList();
    return () -> {
      Subcells subcells = new Subcells(codebook.partitioner().centroid(cell), kernels);
      for (int at = 0; at < lists.size(); at++) {
        subcells.add(lists.get(at).codes(), reads.get(at));
      }
      return subcells;
    };
  }

  private void add(Range codes, Iterator<ByteBuffer> directory) {
    if (!directory.hasNext()) {
      ranges.add(codes);
      return;
    }
    Quantizer quantizer = new Quantizer(centroid.length - 1, kernels);
    List<float[]> centroids = new ArrayList<>();
    int first = ranges.size();
    for (long start = codes.start(); directory.hasNext(); ) {
      ByteBuffer block = directory.next();
      for (int at = block.position(); at < block.limit(); at += quantizer.entryBytes()) {
        long end = Quantizer.address(block, at);
        ranges.add(new Range(codes.part(), start, end));
        centroids.add(quantizer.point(block, at));
        start = end;
      }
    }
    directories.add(new Directory(first, centroids.toArray(float[][]::new)));
  }

  /**
   * For each point, how far it is from each subcell. To get there it must cross the cell's wall and
   * a wall within the cell, and in many dimensions those two are nearly at right angles.
   */
  float[][] walls(List<float[]> points, float[] toCell) {
    float[][] walls = new float[points.size()][ranges.size()];
    for (int at = 0; at < walls.length; at++) {
      Arrays.fill(walls[at], toCell[at]);
    }
    List<float[]> residuals =
        directories.isEmpty() ? List.of() : points.stream().map(this::residual).toList();
    for (Directory directory : directories) {
      Walls[] within = Walls.of(residuals, directory.centroids, kernels);
      for (int at = 0; at < walls.length; at++) {
        double outer = toCell[at];
        for (int subcell = 0; subcell < directory.centroids.length; subcell++) {
          double inner = within[at].toCell()[subcell];
          walls[at][directory.first + subcell] = (float) Math.sqrt(outer * outer + inner * inner);
        }
      }
    }
    return walls;
  }

  private float[] residual(float[] point) {
    float[] residual = point.clone();
    for (int i = 0; i < residual.length - 1; i++) {
      residual[i] -= centroid[i];
    }
    return residual;
  }
}
