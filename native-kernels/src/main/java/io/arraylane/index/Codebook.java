package io.arraylane.index;

import io.arraylane.function.metric.Bound.Geometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** What an index learns from a sample of the rows: their space, and its cells. */
public record Codebook(IndexSpace space, Partitioner partitioner) implements Serializable {
  /** With fewer points for each, centroids would be little better than random rows. */
  private static final int LEAST_POINTS_PER_CELL = 16;

  /** Every task holds all the centroids. A larger table gets larger cells, which have subcells. */
  private static final int MAX_CELLS = 8192;

  /** Centroids outlive deleted rows, so none may be the mean of fewer rows than this. */
  private static final int LEAST_ROWS_IN_A_MEAN = 3;

  /** It balances the centroids that each query is scored against with the rows of its cells. */
  public static int cellsFor(long rows) {
    double balanced = Math.min(2 * Math.sqrt((double) rows), (double) rows / 64);
    return (int) Math.max(1, Math.min(MAX_CELLS, balanced));
  }

  /** For a table that has lost all its vectors of this size. It says nothing about them. */
  public static Codebook blank(Geometry geometry, int size) {
    return ofOneCell(
        new IndexSpace(geometry, new Space(new double[size], 1, geometry == Geometry.ANGLE)));
  }

  private static Codebook ofOneCell(IndexSpace space) {
    float[] origin = new float[space.dimensions() + 1];
    origin[space.dimensions()] = 1;
    return new Codebook(space, Partitioner.flat(new float[][] {origin}));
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
    if (points.size() < LEAST_ROWS_IN_A_MEAN) {
      return ofOneCell(space);
    }
    int cells = Math.max(1, Math.min(cellsFor(tableRows), points.size() / LEAST_POINTS_PER_CELL));
    Partitioner trained = Partitioner.train(points, cells, 0, kernels);
    return new Codebook(space, trained.withMeansOf(points, LEAST_ROWS_IN_A_MEAN, kernels));
  }

  public int cells() {
    return partitioner.cells();
  }

  public int dimensions() {
    return space.dimensions();
  }

  float[][] centroids() {
    return IntStream.range(0, cells()).mapToObj(partitioner::centroid).toArray(float[][]::new);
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
