package io.arraylane.clustering;

import static io.arraylane.vector.SequenceVector.ANY_SIZE;

import io.arraylane.analysis.registry.KMeansFunction;
import io.arraylane.cluster.ClusterSums;
import io.arraylane.cluster.Seeding;
import io.arraylane.function.metric.EmbeddingCalculator;
import io.arraylane.function.metric.Norm;
import io.arraylane.index.Space;
import io.arraylane.interop.Errors;
import io.arraylane.join.StoredEmbeddings;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.KMeans;
import io.arraylane.training.Trainer;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import io.arraylane.vector.Validity;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Runs k-means. Most steps take a small sample, which places the centroids nearly as well as all
 * the rows would. A few steps on doubling samples settle them, and a pass over every row counts
 * them.
 */
final class Clusterer {
  // Each task holds the centroids, and their sums in DOUBLE.
  private static final int MAX_ELEMENTS = 1 << 23;

  private static final int SEEDING_POINTS_PER_CLUSTER = 8;
  private static final int ROUGH_POINTS_PER_CLUSTER = 64;
  private static final int DOUBLINGS = 3;

  // Any sample may have so many elements, which cost less than its job does.
  private static final int FREE_ELEMENTS = 1 << 21;

  private static final double LEAST_GAIN = 1e-2;

  // Each round can double the clusters that have rows.
  private static final int MAX_REVIVALS = 32;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Cluster(int number, double[] centroid, long size) {}

  private final KMeans.Options options;
  private final Kernels kernels;
  private final Consumer<String> progress;

  Clusterer(KMeans.Options options, Kernels kernels, Consumer<String> progress) {
    this.options = options;
    this.kernels = kernels;
    this.progress = progress;
  }

  List<Cluster> run(SparkPlan input, Attribute column) {
    progress.accept("reading the vectors");
    StoredEmbeddings rows =
        StoredEmbeddings.of(input, column, withScores(options.isSpherical(), kernels));
    int k = options.k();
    if (rows.count() < k) {
      throw tooFew(rows.count() + " rows have a usable vector");
    } else if ((long) k * rows.size() > MAX_ELEMENTS) {
      throw error(
          "k times the vectors' size must be at most %d, but is %d"
              .formatted(MAX_ELEMENTS, (long) k * rows.size()));
    }
    progress.accept("choosing seeds");
    List<FlatVector> sample =
        rows.sample(
            Math.min(
                sampled(SEEDING_POINTS_PER_CLUSTER, rows),
                Math.max(64, 2.0 * MAX_ELEMENTS / rows.size())));
    Space space =
        Space.fit(sample, !options.isSpherical(), options.isSpherical())
            .orElseThrow(() -> error("the vectors are empty"));
    StoredEmbeddings.Reader<float[]> reader = points(space, kernels);
    float[][] centroids =
        Seeding.of(sample.stream().map(reader.open()).toList(), k, options.seed(), kernels);

    double rough = sampled(ROUGH_POINTS_PER_CLUSTER, rows);
    boolean refines = rough < (double) rows.count();
    int fineSteps = refines ? Math.min(DOUBLINGS, options.iterations()) : 0;
    int roughSteps = options.iterations() - fineSteps;
    if (roughSteps > 0) {
      try (Trainer trainer =
          new Trainer(rows.points(rough, reader), space.isSpherical(), kernels).caching()) {
        // On all the rows, it is worth going on until nothing moves.
        centroids =
            trainer
                .train(
                    centroids,
                    roughSteps,
                    refines ? LEAST_GAIN : 0,
                    step ->
                        progress.accept(
                            "step %d of at most %d".formatted(step, options.iterations())))
                .centroids();
      }
    }
    for (int left = fineSteps; left > 0; left--) {
      progress.accept("settling, step %d of %d".formatted(fineSteps - left + 1, fineSteps));
      double points = rough * (2 << (DOUBLINGS - left));
      centroids =
          new Trainer(rows.points(points, reader), space.isSpherical(), kernels)
              .train(centroids, 1, 0, step -> {})
              .centroids();
    }
    progress.accept("counting the clusters' rows");
    return counted(
        new Trainer(rows.points((double) rows.count(), reader), space.isSpherical(), kernels),
        centroids,
        space);
  }

  private double sampled(int perCluster, StoredEmbeddings rows) {
    return (double) perCluster
        * Math.max(
            options.k(), FREE_ELEMENTS / ROUGH_POINTS_PER_CLUSTER / Math.max(1, rows.size()) + 8);
  }

  private List<Cluster> counted(Trainer all, float[][] trained, Space space) {
    float[][] centroids = trained;
    for (int round = 0; ; round++) {
      ClusterSums sums = all.sums(centroids);
      long[] sizes = sums.sizes();
      long filled = Arrays.stream(sizes).filter(size -> size > 0).count();
      if (filled == sizes.length) {
        float[][] found = centroids;
        return IntStream.range(0, sizes.length)
            .mapToObj(i -> new Cluster(i, space.embedding(found[i]), sizes[i]))
            .toList();
      } else if (sums.inertia() == 0 || round == MAX_REVIVALS) {
        throw tooFew("only %d vectors are distinct".formatted(filled));
      }
      centroids = sums.revived(centroids);
    }
  }

  /** Leaves out the embeddings that have no score, even with themselves. */
  private static StoredEmbeddings.Reader<FlatVector> withScores(
      boolean isSpherical, Kernels kernels) {
    return () -> {
      EmbeddingCalculator norms =
          new EmbeddingCalculator(new Norm(), Primitive.FLOAT, ANY_SIZE, kernels);
      return embedding -> {
        norms.slot(0).load(embedding, 0, embedding.rows());
        boolean hasScore =
            norms.calculate() == Validity.VALID
                && Double.isFinite(norms.scalar())
                && !(isSpherical && norms.scalar() == 0);
        return hasScore ? embedding : null;
      };
    };
  }

  private static StoredEmbeddings.Reader<float[]> points(Space space, Kernels kernels) {
    return () -> {
      Space.Converter converter = space.converter(kernels);
      return embedding -> {
        float[] point = converter.point(embedding);
        if (embedding.rows() != space.size()) {
          throw error(
              "sizes differ (most vectors have %d elements, but one has %d)"
                  .formatted(space.size(), embedding.rows()));
        } else if (point == null) {
          throw error(
              "a vector lies over 1e15 times as far out as the others; filter by array_norm");
        }
        return point;
      };
    };
  }

  private RuntimeException tooFew(String what) {
    return error("%s, which is too few for %d clusters".formatted(what, options.k()));
  }

  private static RuntimeException error(String message) {
    return Errors.atRuntime(KMeansFunction.NAME + ": " + message);
  }
}
