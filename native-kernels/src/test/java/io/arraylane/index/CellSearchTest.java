package io.arraylane.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.arraylane.function.metric.Bound.Geometry;
import io.arraylane.kernel.Kernels;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An inverted file in memory, against brute force. */
class CellSearchTest {
  private static final Kernels KERNELS = Kernels.FASTEST;
  private static final int K = 10;

  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 7, 64, 100, 511})
  void aRotationKeepsLengthsAndCodesStayNearTheirPoints(int size) {
    float[] point = new float[size + 1];
    point[size / 2] = 3;
    new Rotation(size).apply(point, new float[size]);
    assertThat(KERNELS.reductions().dot(point, 0, point, 0, size)).isCloseTo(9, within(1e-4));

    IntStream.range(0, size).forEach(i -> point[i] = (float) random.nextGaussian());
    Quantizer quantizer = new Quantizer(size, KERNELS);
    ByteBuffer entry = ByteBuffer.wrap(quantizer.encode(77, point, new float[size + 1]));
    float[] decoded = new float[size + 1];
    quantizer.decode(entry, 0, decoded);
    double error = distance(point, decoded, size);
    assertThat(Quantizer.address(entry, 0)).isEqualTo(77);
    assertThat(error)
        .isCloseTo(Quantizer.error(entry, 0), within(2e-3))
        .isLessThan(0.15 * distance(point, new float[size], size));
  }

  @ParameterizedTest
  @CsvSource({
    "ANGLE, 48, 0.95, false",
    "DISTANCE, 48, 0.8, false",
    "PRODUCT, 33, 0.95, false",
    "DISTANCE, 2, 0.99, false",
    "ANGLE, 48, 0.95, true",
    "DISTANCE, 6, 0.99, true"
  })
  void theRecallHoldsForOwnAndForeignQueries(
      Geometry geometry, int size, double recall, boolean hasSubcells) {
    float[][] centres =
        Stream.generate(() -> around(new float[size], 1)).limit(40).toArray(float[][]::new);
    Supplier<float[]> own = () -> around(centres[random.nextInt(centres.length)], 0.7);
    List<FlatVector> rows = Stream.generate(own).limit(12_000).map(CellSearchTest::vector).toList();
    double longest = rows.stream().mapToDouble(IndexSpace::norm).max().orElseThrow();
    IndexSpace space = IndexSpace.fit(geometry, rows, longest);
    // A small sample gives few cells, as a huge table has for its rows.
    List<FlatVector> sample = new ArrayList<>(rows.subList(0, hasSubcells ? 160 : rows.size()));
    Codebook codebook = Codebook.train(space, sample, rows.size(), KERNELS);
    IndexSpace.Converter converter = space.converter(KERNELS);
    List<float[]> points = rows.stream().map(converter::row).toList();
    Cells cells = new Cells(codebook, points, hasSubcells ? 40 : Subdivision.ROWS);
    ProbeTrial trial = new ProbeTrial(space, points.subList(0, ProbeTrial.ROWS));
    ProbeLimits limits =
        trial.limits(
            codebook, trial.search(codebook, 0, codebook.cells(), cells, KERNELS), KERNELS);

    for (boolean isForeign : List.of(false, true)) {
      List<float[]> queries =
          Stream.generate(isForeign ? () -> around(new float[size], 2) : own).limit(200).toList();
      List<Candidates> found =
          queries.stream()
              .map(
                  each ->
                      new Candidates(converter.query(vector(each)), K, Double.POSITIVE_INFINITY))
              .toList();
      CellSearch search =
          new CellSearch(codebook, limits, recall, false, cells, row -> true, KERNELS);
      cells.mostUnderWay = 0;
      search.search(found);
      assertThat(cells.mostUnderWay).isBetween(ReadAhead.READS, 2 * ReadAhead.READS);
      long hits = 0;
      for (int at = 0; at < queries.size(); at++) {
        Set<Long> nearest = nearest(geometry, queries.get(at), rows);
        hits += Arrays.stream(found.get(at).addresses()).filter(nearest::contains).count();
      }
      assertThat((double) hits / (K * queries.size()))
          .isGreaterThanOrEqualTo(isForeign ? recall - 0.1 : recall);
      if (!isForeign) {
        assertThat(search.pairs()).isLessThan(queries.size() * rows.size() / (hasSubcells ? 8 : 5));
      }
    }
  }

  @Test
  void copiesOfOneVectorAreNoOverflowButNearCopiesAre() {
    Candidates copies = new Candidates(new float[0], 3, Double.POSITIVE_INFINITY);
    Candidates nearCopies = new Candidates(new float[0], 3, Double.POSITIVE_INFINITY);
    for (int row = 0; row < 5000; row++) {
      copies.offer(1, 0.1f, row);
      nearCopies.offer(1 + 1e-5f * row, 0.1f, row);
    }
    assertThat(copies.addresses()).containsExactly(0, 1, 2);
    assertThat(copies.overflowed()).isFalse();
    assertThat(nearCopies.overflowed()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(longs = {10_000_000L, 1_000_000_000L, 100_000_000_000L})
  void whatAQueryMustReadOfAHugeTableStaysSmall(long rows) {
    int cells = Codebook.cellsFor(rows);
    int subcells = Subdivision.subcellsFor(rows / cells, Subdivision.ROWS);
    int entry = Quantizer.entryBytes(384);
    assertThat(cells * 384L * Float.BYTES).as("centroids").isLessThanOrEqualTo(12 << 20);
    assertThat((long) subcells * entry).as("a directory").isLessThan(1 << 20);
    assertThat(rows / cells / subcells * entry)
        .as("a subcell")
        .isBetween(100_000L, rows <= 1e9 ? 300_000L : 1_000_000L);
    assertThat(Subdivision.sampleFor(subcells, 4096, 64 << 20) * 4096L * Float.BYTES)
        .as("the sample of a cell")
        .isLessThan(64 << 20);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 40, 3000})
  void noCentroidGivesAwayARow(int count) {
    List<FlatVector> rows =
        IntStream.range(0, count)
            .mapToObj(row -> vector(around(new float[8], row % 20 == 0 ? 1000 : 1)))
            .toList();
    IndexSpace space = IndexSpace.fit(Geometry.DISTANCE, rows, 0);
    Codebook codebook = Codebook.train(space, new ArrayList<>(rows), 1_000_000, KERNELS);
    for (float[] point : rows.stream().map(space.converter(KERNELS)::row).toList()) {
      assertThat(
              Arrays.stream(codebook.centroids())
                  .mapToDouble(each -> distance(each, point, 8))
                  .min()
                  .orElseThrow())
          .isGreaterThan(0.01);
    }
  }

  /** Each cell is a part of its own: its codes, and then its directory. */
  private static final class Cells implements CellSource {
    private final List<byte[]> parts = new ArrayList<>();
    private final List<InvertedList> lists = new ArrayList<>();
    private int underWay;
    int mostUnderWay;

    Cells(Codebook codebook, List<float[]> points, int rowsPerSubcell) {
      Quantizer quantizer = new Quantizer(codebook.dimensions(), KERNELS);
      Buckets members =
          Buckets.of(codebook.partitioner().router(KERNELS).nearest(points), codebook.cells());
      List<Integer> rows = IntStream.range(0, points.size()).boxed().toList();
      for (int cell = 0; cell < codebook.cells(); cell++) {
        float[] centroid = codebook.partitioner().centroid(cell);
        List<byte[]> entries =
            members.select(cell, rows).stream()
                .map(row -> quantizer.encode(row, points.get(row), centroid))
                .toList();
        add(
            entries,
            Subdivision.subcellsFor(entries.size(), rowsPerSubcell),
            codebook.dimensions());
      }
    }

    private void add(List<byte[]> entries, int count, int dimensions) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      List<byte[]> directory = List.of();
      if (count == 1) {
        entries.forEach(out::writeBytes);
      } else {
        Subdivision division = new Subdivision(entries, count, dimensions, KERNELS);
        directory = division.directory();
        Buckets subcells = Buckets.of(division.assign(entries), directory.size());
        for (int subcell = 0; subcell < directory.size(); subcell++) {
          subcells.select(subcell, entries).forEach(out::writeBytes);
          ByteBuffer.wrap(directory.get(subcell)).putLong(out.size());
        }
      }
      Range codes = new Range(parts.size(), 0, out.size());
      directory.forEach(out::writeBytes);
      lists.add(new InvertedList(codes, new Range(parts.size(), codes.end(), out.size())));
      parts.add(out.toByteArray());
    }

    @Override
    public List<InvertedList> lists(int cell) {
      return List.of(lists.get(cell));
    }

    @Override
    public Iterator<ByteBuffer> read(Range range) {
      if (range.isEmpty()) {
        return Collections.emptyIterator();
      }
      mostUnderWay = Math.max(mostUnderWay, ++underWay);
      return Stream.of(parts.get(range.part()))
          .map(
              part -> {
                underWay--;
                return ByteBuffer.wrap(
                    part, (int) range.start(), (int) (range.end() - range.start()));
              })
          .iterator();
    }
  }

  private static Set<Long> nearest(Geometry geometry, float[] query, List<FlatVector> rows) {
    int size = query.length;
    double[] order = new double[rows.size()];
    Arrays.setAll(
        order,
        at -> {
          float[] row = (float[]) rows.get(at).values();
          double product = KERNELS.reductions().dot(query, 0, row, 0, size);
          return switch (geometry) {
            case DISTANCE -> distance(query, row, size);
            case PRODUCT -> -product;
            case ANGLE -> -product / Math.sqrt(KERNELS.reductions().dot(row, 0, row, 0, size));
          };
        });
    double last = Arrays.stream(order).sorted().toArray()[K - 1];
    return LongStream.range(0, order.length)
        .filter(at -> order[(int) at] <= last)
        .boxed()
        .collect(Collectors.toSet());
  }

  private float[] around(float[] centre, double spread) {
    float[] point = centre.clone();
    IntStream.range(0, point.length)
        .forEach(i -> point[i] += (float) (spread * random.nextGaussian()));
    return point;
  }

  private static FlatVector vector(float[] values) {
    return FlatVector.of(Primitive.FLOAT, values);
  }

  private static double distance(float[] one, float[] other, int size) {
    return Math.sqrt(KERNELS.reductions().squaredDistance(one, 0, other, 0, size));
  }
}
