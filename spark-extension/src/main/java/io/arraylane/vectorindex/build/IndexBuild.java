package io.arraylane.vectorindex.build;

import io.arraylane.config.Settings;
import io.arraylane.function.metric.Bound.Geometry;
import io.arraylane.index.Codebook;
import io.arraylane.index.ProbeLimits;
import io.arraylane.index.ProbeTrial;
import io.arraylane.interop.Errors;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Rdds;
import io.arraylane.interop.Shared;
import io.arraylane.kernel.Kernels;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.Jobs;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.format.DamagedIndexException;
import io.arraylane.vectorindex.format.DataFile;
import io.arraylane.vectorindex.format.Generation;
import io.arraylane.vectorindex.format.IndexCatalog;
import io.arraylane.vectorindex.format.IndexCleanup;
import io.arraylane.vectorindex.format.IndexCommit;
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.IndexMetric;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.Manifest.Covered;
import io.arraylane.vectorindex.format.Model;
import io.arraylane.vectorindex.format.Part;
import io.arraylane.vectorindex.format.PartReader;
import io.arraylane.vectorindex.table.NamedTable;
import io.arraylane.vectorindex.table.NumberedSplit;
import io.arraylane.vectorindex.table.SplitScan;
import io.arraylane.vectorindex.table.TableSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a {@link BuildPlan}: it trains or keeps the centroids, encodes the files that have no codes,
 * writes a segment, and measures how far to probe if that segment is the only one.
 *
 * <p>Its methods return false if another statement changed the index first. Then nothing is done.
 */
final class IndexBuild {
  private static final Logger LOG = LoggerFactory.getLogger(IndexBuild.class);

  // Codes take at most about this share of the bytes of their files.
  private static final double CODE_SHARE = 1.0 / 7;

  /** A refresh that finds nothing to do checks so many bytes of the index. */
  private static final long VERIFIED_BYTES = 1L << 30;

  private final SparkContext context;
  private final NamedTable table;
  private final IndexCatalog catalog;
  private final IndexFolder folder;
  private final String name;
  private final Attribute column;
  private final Manifest.Subject subject;
  private final DataType elements;
  private final Cluster cluster;
  private final Kernels kernels = Settings.kernels();
  private final SplitScan scan;
  private final List<Covered> files;

  IndexBuild(
      NamedTable table, IndexCatalog catalog, String name, Attribute column, IndexMetric metric) {
    this.table = table;
    this.catalog = catalog;
    this.name = name;
    this.column = column;
    context = table.session().sparkContext();
    folder = table.table().folder();
    subject =
        new Manifest.Subject(
            table.table().id(),
            table.table().columnId(column).orElseThrow(),
            column.name(),
            metric);
    elements = ((ArrayType) column.dataType()).elementType();
    cluster = Cluster.of(context);
    scan = table.scan(column);
    Set<DataFile> seen = new HashSet<>();
    files =
        scan.splits().stream()
            .filter(split -> seen.add(split.file()))
            .map(split -> new Covered(split.file(), split.deletes(), false))
            .toList();
  }

  boolean create() throws IOException {
    return write(BuildPlan.anew(files), null);
  }

  boolean refresh(Manifest old) throws IOException {
    BuildPlan plan = BuildPlan.refresh(old, files);
    try {
      catalog.requireWhole(old);
      if (!plan.changesNothing() || catalog.isPending(old)) {
        return write(plan, old);
      }
      verify(Model.Location.of(folder, old).read().parts());
      IndexCleanup.after(old, catalog);
      return true;
    } catch (Exception error) {
      DamagedIndexException damage =
          DamagedIndexException.in(error).orElseThrow(() -> Errors.rethrow(error));
      LOG.warn("The vector index {} is built anew, as {}", name, damage.getMessage());
      return write(BuildPlan.anew(files), old);
    }
  }

  private void verify(List<Part> parts) {
    List<Part> shuffled = new ArrayList<>(parts);
    Collections.shuffle(shuffled);
    List<Part> some = new ArrayList<>();
    for (long bytes = 0; bytes < VERIFIED_BYTES && some.size() < parts.size(); ) {
      some.add(shuffled.get(some.size()));
      bytes += some.get(some.size() - 1).length();
    }
    IndexFolder where = folder;
    RDD<Part> checks =
        Partitions.map(
            Rdds.ofEach(context, some),
            Part.class,
            (task, items) -> {
              PartReader.verify(where, items.next());
              return Collections.emptyIterator();
            });
    step("checking its files", () -> Partitions.collect(checks));
  }

  private boolean write(BuildPlan plan, Manifest old) throws IOException {
    IndexCommit commit = begin();
    Manifest manifest = null;
    try {
      manifest = commit.canSucceed() ? build(commit.generation, plan, old) : null;
    } catch (Exception error) {
      try {
        // The statement that came first removes this build's files, even as they are written.
        boolean isOfAFile =
            DamagedIndexException.in(error).isPresent()
                || ExceptionUtils.indexOfType(error, IOException.class) >= 0;
        boolean hasLost = isOfAFile && !commit.canSucceed();
        commit.abandon();
        if (hasLost) {
          return false;
        }
      } catch (IOException | RuntimeException also) {
        error.addSuppressed(also);
      }
      throw error;
    }
    if (manifest == null) {
      commit.abandon();
    }
    return manifest != null && commit.commit(manifest);
  }

  private IndexCommit begin() {
    try {
      return new IndexCommit(
          catalog, name, scan.splits().stream().findAny().map(TableSplit::location));
    } catch (IOException | RuntimeException e) {
      throw Errors.atRuntime(
          "The vector index %s needs to write to %s, but cannot: %s".formatted(name, folder, e));
    }
  }

  private Codebook train(Manifest old) {
    Geometry geometry = subject.metric().geometry;
    Optional<Codebook> trained =
        step("1 of 4, training", () -> Training.run(context, scan, elements, geometry));
    if (trained.isEmpty() && old == null) {
      throw Errors.atRuntime(
          "A vector index needs vectors to train on, but the column %s of %s holds none"
              .formatted(column.name(), table.name()));
    }
    return trained.orElseGet(() -> Codebook.blank(geometry, old.size()));
  }

  private Manifest build(Generation generation, BuildPlan plan, Manifest old) throws IOException {
    Manifest base = plan.base();
    Model before = base == null ? null : Model.Location.of(folder, base).read();
    Codebook codebook = before == null ? train(old) : before.codebook();
    Shared<Codebook> shared = new Shared<>(context, codebook);
    KeyRanges keys =
        new KeyRanges(
            codebook.cells(),
            cluster.tasksFor((double) plan.writtenBytes() * CODE_SHARE),
            plan.keptFiles(),
            files.size());
    Encoding encoding =
        new Encoding(
            scan, column.name(), elements, shared, keys, kernels, context.collectionAccumulator());
    StoredRows encoded = step("2 of 4, encoding", () -> encode(encoding, plan));
    Set<Integer> outliers = new HashSet<>(encoding.outliers().value());
    if (base != null && !outliers.isEmpty() && subject.metric() == IndexMetric.INNER_PRODUCT) {
      // The new rows are too long for the scale of the old ones.
      shared.release();
      return build(generation, BuildPlan.anew(files), old);
    }

    boolean isAlone = plan.keptSegments() == 0;
    boolean hasSegment = isAlone || plan.keptFiles() < files.size();
    List<PartWriting.Written> written =
        hasSegment ? writeParts(generation, plan, encoding, encoded) : List.of();
    List<Part> parts = written.stream().map(PartWriting.Written::part).toList();
    List<float[]> sample = written.stream().flatMap(each -> each.sample().stream()).toList();
    // A first segment that is kept has most of the rows, so its limits hold.
    ProbeLimits limits =
        isAlone
            ? step(
                "4 of 4, measuring recall",
                () -> Calibration.run(context, folder, shared, parts, sample))
            : before.limits();
    shared.release();

    List<Manifest.Segment> segments = new ArrayList<>(plan.kept());
    List<Part> all = new ArrayList<>();
    if (!isAlone) {
      all.addAll(before.partsNamed(Manifest.partsOf(segments)));
    }
    all.addAll(parts);
    if (hasSegment) {
      segments.add(
          new Manifest.Segment(
              files.size() - plan.keptFiles(),
              written.stream().mapToLong(PartWriting.Written::rows).sum(),
              parts.stream().collect(Collectors.toMap(Part::name, Part::length))));
    }
    List<Covered> covered = new ArrayList<>(plan.files());
    outliers.forEach(file -> covered.set(file, covered.get(file).withOutliers()));
    long modelLength = new Model(codebook, limits, all).write(folder, generation);
    return new Manifest(
        generation,
        subject,
        codebook.space().size(),
        System.currentTimeMillis(),
        modelLength,
        plan.trainedBytes(),
        plan.addedBytes(),
        segments,
        covered);
  }

  private StoredRows encode(Encoding encoding, BuildPlan plan) {
    List<NumberedSplit> inputs =
        NumberedSplit.of(scan.splits(), Manifest.numbers(plan.files())).stream()
            .filter(input -> plan.oldNumbers()[input.file()] < 0)
            .toList();
    return StoredRows.write(
        Rdds.ofEach(context, NumberedSplit.pack(inputs, cluster)),
        2,
        encoding.keys().parts(),
        0,
        encoding);
  }

  private List<PartWriting.Written> writeParts(
      Generation generation, BuildPlan plan, Encoding encoding, StoredRows encoded) {
    double rows = (double) encoded.rows();
    if (plan.base() != null) {
      double keptBytes = (double) (plan.writtenBytes() - plan.freshBytes());
      rows += (double) plan.base().rows() * keptBytes / ((double) plan.base().dataBytes() + 1);
    }
    PartWriting writing =
        new PartWriting(
            folder,
            generation,
            encoding.codebook(),
            encoding.keys(),
            encoded,
            OldRecords.of(folder, plan),
            plan.keptSegments() == 0 ? ProbeTrial.ROWS / rows : 0,
            cluster,
            kernels);
    RDD<PartWriting.Written> tasks =
        StoredRows.tasks(
            IntStream.range(0, encoding.keys().parts()).boxed().toList(),
            List.of(encoded),
            PartWriting.Written.class,
            writing);
    return step("3 of 4, writing cells", () -> Partitions.collect(tasks));
  }

  private <T> T step(String what, Supplier<T> jobs) {
    String description = "Vector index %s on %s: %s".formatted(name, table.name(), what);
    LOG.info(description);
    return Jobs.describing(context, description, jobs);
  }
}
