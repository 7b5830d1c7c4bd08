package io.arraylane.index;

import io.arraylane.function.metric.Bound.Geometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.kernel.Reductions;
import io.arraylane.vector.FlatVector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** What an index learns from a sample of the rows: their space, and its cells. */
public record Codebook(IndexSpace space, Partitioner partitioner) implements Serializable {
  /** With fewer points for each, centroids would be little better than random rows. */
  private static final int LEAST_POINTS_PER_CELL = 16;

  /** It balances the centroids that each query is scored against with the rows of its cells. */
  public static int cellsFor(long rows) {
    return (int) Math.max(1, Math.min(2 * Math.sqrt((double) rows), (double) rows / 64));
  }

  /** It empties the sample, so as to need no more memory than that does. */
  public static Codebook train(
      IndexSpace space, List<FlatVector> sample, long tableRows, Kernels kernels) {
    IndexSpace.Converter converter = space.converter(kernels);
    List<float[]> points = new ArrayList<>();
    while (!sample.isEmpty()) {
      points.add(converter.row(sample.remove(sample.size() - 1)));
    }
    points.removeIf(Objects::isNull);
    if (points.isEmpty()) {
      points.add(new float[space.dimensions() + 1]);
    }
    int cells = Math.max(1, Math.min(cellsFor(tableRows), points.size() / LEAST_POINTS_PER_CELL));
    return new Codebook(space, Partitioner.train(points, cells, 0, kernels));
  }

  public int cells() {
    return partitioner.cells();
  }

  public int dimensions() {
    return space.dimensions();
  }

  /** From the point to each centroid. */
  float[] squaredDistances(float[] point, Reductions sums) {
    float[] squares = new float[cells()];
    for (int cell = 0; cell < squares.length; cell++) {
      squares[cell] =
          (float) sums.squaredDistance(point, 0, partitioner.centroid(cell), 0, point.length - 1);
    }
    return squares;
  }

  public void write(DataOutput out) throws IOException {
    out.writeUTF(space.geometry.name());
    out.writeInt(space.size());
    out.writeDouble(space.space.scale());
    for (double element : space.space.origin()) {
      out.writeDouble(element);
    }
    partitioner.write(out);
  }

  public static Codebook read(DataInput in) throws IOException {
    Geometry geometry = Geometry.valueOf(in.readUTF());
    double[] origin = new double[in.readInt()];
    double scale = in.readDouble();
    for (int i = 0; i < origin.length; i++) {
      origin[i] = in.readDouble();
    }
    IndexSpace space =
        new IndexSpace(geometry, new Space(origin, scale, geometry == Geometry.ANGLE));
    return new Codebook(space, Partitioner.read(in, space.dimensions()));
  }
}
