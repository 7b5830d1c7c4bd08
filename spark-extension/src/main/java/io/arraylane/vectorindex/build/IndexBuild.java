package io.arraylane.vectorindex.build;

import io.arraylane.config.Settings;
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
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.IndexMetric;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.Model;
import io.arraylane.vectorindex.format.Part;
import io.arraylane.vectorindex.format.PartReader;
import io.arraylane.vectorindex.table.NamedTable;
import io.arraylane.vectorindex.table.NumberedSplit;
import io.arraylane.vectorindex.table.SplitScan;
import io.arraylane.vectorindex.table.TableSplit;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one generation of an index: it trains or keeps the centroids, encodes the files that have
 * no codes, merges those with the codes that are still good, and measures how far to probe.
 */
final class IndexBuild {
  private static final Logger LOG = LoggerFactory.getLogger(IndexBuild.class);

  // Codes take at most about this share of the bytes of their files.
  private static final double CODE_SHARE = 1.0 / 7;

  private final SparkContext context;
  private final NamedTable table;
  private final IndexFolder folder;
  private final String name;
  private final Attribute column;
  private final Manifest.Subject subject;
  private final DataType elements;
  private final Cluster cluster;
  private final Kernels kernels = Settings.kernels();
  private final SplitScan scan;

  // A split of each of the table's files. A file's place here is its number in the new generation.
  private final List<TableSplit> files;

  IndexBuild(NamedTable table, String name, Attribute column, IndexMetric metric) {
    this.table = table;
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
    files = scan.splits().stream().filter(split -> seen.add(split.file())).toList();
  }

  void create() throws IOException {
    write(null, false);
  }

  void refresh(Manifest old) throws IOException {
    int[] kept = oldNumbers(old);
    long keptFiles = Arrays.stream(kept).filter(number -> number >= 0).count();
    long added = old.addedBytes() + bytes(file -> kept[file] < 0);
    boolean isOutgrown =
        !files.isEmpty()
            && (keptFiles == 0
                || added > old.trainedBytes()
                || 4 * bytes(file -> true) < old.trainedBytes());
    try {
      if (keptFiles == files.size() && keptFiles == old.files().size()) {
        verify(Model.Location.of(folder, old));
        new IndexCatalog(folder).removeExpired(old);
      } else {
        write(old, !isOutgrown);
      }
    } catch (Exception error) {
      DamagedIndexException damage =
          DamagedIndexException.in(error).orElseThrow(() -> Errors.rethrow(error));
      LOG.warn("The vector index {} is built anew, as {}", name, damage.getMessage());
      write(old, false);
    }
  }

  /** For each file, its number in the old generation if its codes there are still right, or -1. */
  private int[] oldNumbers(Manifest old) {
    Map<DataFile, Integer> numbers = old == null ? Map.of() : old.numbers();
    return files.stream()
        .mapToInt(
            split -> {
              int number = numbers.getOrDefault(split.file(), -1);
              return number >= 0 && old.files().get(number).deletes().equals(split.deletes())
                  ? number
                  : -1;
            })
        .toArray();
  }

  private long bytes(IntPredicate file) {
    return IntStream.range(0, files.size())
        .filter(file)
        .mapToLong(number -> files.get(number).file().length())
        .sum();
  }

  private void verify(Model.Location location) {
    RDD<Part> parts = Rdds.ofEach(context, location.read().parts());
    step(
        "checking its files",
        () ->
            Partitions.collect(
                Partitions.map(
                    parts,
                    Part.class,
                    (task, items) -> {
                      Part part = items.next();
                      try (PartReader in = location.open(location.load(bytes -> {}))) {
                        IntStream.range(part.firstKey(), part.endKey())
                            .forEach(key -> in.read(key, block -> {}));
                      }
                      return Collections.emptyIterator();
                    })));
  }

  private void write(Manifest old, boolean keepsCodes) throws IOException {
    Generation generation = begin();
    Built built;
    try {
      built = keepsCodes ? extend(generation, old) : train(generation, old);
      if (!new IndexCatalog(folder).isWanted(generation)) {
        throw Errors.atRuntime("The vector index %s was dropped during its build".formatted(name));
      }
      new IndexCatalog(folder).commit(built.manifest);
    } catch (Exception error) {
      try {
        new IndexCatalog(folder).abandon(generation);
      } catch (IOException | RuntimeException also) {
        error.addSuppressed(also);
      }
      throw error;
    }
    IndexCatalog catalog = new IndexCatalog(folder);
    catalog.removeLeftovers(generation, built.parts);
    if (old != null) {
      long kept = Arrays.stream(oldNumbers(old)).filter(number -> number >= 0).count();
      // The codes of deleted rows get no grace. A query that still reads them searches directly.
      if (kept < old.files().size()) {
        catalog.removeOlder(generation);
      }
    }
    catalog.removeExpired(old == null ? built.manifest : old);
  }

  private Generation begin() {
    try {
      return new IndexCatalog(folder)
          .begin(name, files.stream().findAny().map(TableSplit::location));
    } catch (IOException | RuntimeException e) {
      throw Errors.atRuntime(
          "The vector index %s needs to write to %s, but cannot: %s".formatted(name, folder, e));
    }
  }

  private record Built(Manifest manifest, List<Part> parts) {}

  private Built train(Generation generation, Manifest old) throws IOException {
    Optional<Codebook> trained =
        step(
            "1 of 4, training",
            () -> Training.run(context, scan, elements, subject.metric().geometry));
    if (trained.isEmpty() && old == null) {
      throw Errors.atRuntime(
          "A vector index needs vectors to train on, but the column %s of %s holds none"
              .formatted(column.name(), table.name()));
    }
    return build(
        generation,
        trained.orElseGet(() -> Model.Location.of(folder, old).read().codebook()),
        null);
  }

  private Built extend(Generation generation, Manifest old) throws IOException {
    Built built = build(generation, Model.Location.of(folder, old).read().codebook(), old);
    int[] kept = oldNumbers(old);
    boolean hasOutgrownItsScale =
        subject.metric() == IndexMetric.INNER_PRODUCT
            && IntStream.range(0, kept.length)
                .anyMatch(file -> kept[file] < 0 && built.manifest.files().get(file).hasOutliers());
    return hasOutgrownItsScale ? train(generation, old) : built;
  }

  /** {@code old} is null, or the generation that has this codebook. */
  private Built build(Generation generation, Codebook codebook, Manifest old) throws IOException {
    int[] oldNumbers = oldNumbers(old);
    long allBytes = bytes(file -> true);
    long freshBytes = bytes(file -> oldNumbers[file] < 0);
    Shared<Codebook> shared = new Shared<>(context, codebook);
    KeyRanges keys =
        KeyRanges.of(codebook.cells(), files.size(), cluster.tasksFor(allBytes * CODE_SHARE));
    Encoding encoding =
        new Encoding(
            scan, column.name(), elements, shared, keys, kernels, context.collectionAccumulator());
    StoredRows encoded = step("2 of 4, encoding", () -> encode(encoding, oldNumbers));

    int[] newNumbers = new int[old == null ? 0 : old.files().size()];
    Arrays.fill(newNumbers, -1);
    IntStream.range(0, oldNumbers.length)
        .filter(file -> oldNumbers[file] >= 0)
        .forEach(file -> newNumbers[oldNumbers[file]] = file);
    double keptRows =
        old == null ? 0 : (double) old.rows() * (allBytes - freshBytes) / (old.dataBytes() + 1.0);
    PartWriting writing =
        new PartWriting(
            folder,
            generation,
            shared,
            keys,
            encoded,
            old == null ? null : Model.Location.of(folder, old),
            newNumbers,
            oldNumbers,
            ProbeTrial.ROWS / (keptRows + (double) encoded.rows()),
            kernels);
    List<PartWriting.Written> written =
        step(
            "3 of 4, writing cells",
            () ->
                Partitions.collect(
                    StoredRows.tasks(
                        IntStream.range(0, keys.parts()).boxed().toList(),
                        List.of(encoded),
                        PartWriting.Written.class,
                        writing)));
    List<Part> parts = written.stream().map(PartWriting.Written::part).toList();
    List<float[]> sample = written.stream().flatMap(each -> each.sample().stream()).toList();
    ProbeLimits limits =
        step(
            "4 of 4, measuring recall",
            () -> Calibration.run(context, folder, shared, parts, sample));
    shared.release();

    long modelLength = new Model(codebook, limits, parts).write(folder, generation);
    Set<Integer> outliers = new HashSet<>(encoding.outliers().value());
    return new Built(
        new Manifest(
            generation,
            subject,
            System.currentTimeMillis(),
            modelLength,
            written.stream().mapToLong(PartWriting.Written::rows).sum(),
            modelLength + parts.stream().mapToLong(Part::length).sum(),
            old == null ? allBytes : old.trainedBytes(),
            old == null ? 0 : old.addedBytes() + freshBytes,
            IntStream.range(0, files.size())
                .mapToObj(
                    file ->
                        oldNumbers[file] >= 0
                            ? old.files().get(oldNumbers[file])
                            : new Manifest.Covered(
                                files.get(file).file(),
                                files.get(file).deletes(),
                                outliers.contains(file)))
                .toList()),
        parts);
  }

  private StoredRows encode(Encoding encoding, int[] oldNumbers) {
    List<NumberedSplit> inputs =
        NumberedSplit.of(scan.splits(), Map.of()).stream()
            .filter(input -> oldNumbers[input.file()] < 0)
            .toList();
    return StoredRows.write(
        Rdds.ofEach(context, NumberedSplit.pack(inputs, cluster)),
        2,
        encoding.keys().parts(),
        0,
        encoding);
  }

  private <T> T step(String what, Supplier<T> jobs) {
    String description = "Vector index %s on %s: %s".formatted(name, table.name(), what);
    LOG.info(description);
    return Jobs.describing(context, description, jobs);
  }
}
