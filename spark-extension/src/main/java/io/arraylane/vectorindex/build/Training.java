package io.arraylane.vectorindex.build;

import io.arraylane.config.Settings;
import io.arraylane.function.metric.Bound.Geometry;
import io.arraylane.function.value.ElementReader;
import io.arraylane.index.Codebook;
import io.arraylane.index.IndexSpace;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Rdds;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.kernel.Kernels;
import io.arraylane.search.Hashing;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.MapOutput;
import io.arraylane.shuffle.RowSorter;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vector.FlatVector;
import io.arraylane.vectorindex.table.Records;
import io.arraylane.vectorindex.table.SplitScan;
import io.arraylane.vectorindex.table.TableSplit;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.util.CollectionAccumulator;

/** Samples a table in one pass, and trains a {@link Codebook} in one task. */
record Training(
    SplitScan scan,
    DataType elements,
    Geometry geometry,
    Kernels kernels,
    double sampleBytes,
    CollectionAccumulator<Double> longest)
    implements Serializable {
  private static final long LEAST_SAMPLE_BYTES = 32 << 20;

  // To train on more than a twelfth of a large table takes longer than to encode all of it.
  private static final int SAMPLED_SHARE = 12;

  /** Nothing if no row has a score. */
  static Optional<Codebook> run(
      SparkContext context, SplitScan scan, DataType elements, Geometry geometry) {
    Cluster cluster = Cluster.of(context);
    double tableBytes = (double) scan.splits().stream().mapToLong(TableSplit::bytes).sum();
    double sampleBytes =
        Math.max(
            LEAST_SAMPLE_BYTES, Math.min(2.0 * cluster.blockBytes(), tableBytes / SAMPLED_SHARE));
    Training training =
        new Training(
            scan,
            elements,
            geometry,
            Settings.kernels(),
            sampleBytes,
            context.collectionAccumulator());
    StoredRows sample =
        StoredRows.write(
            Rdds.ofEach(context, SplitScan.pack(scan.splits(), TableSplit::bytes, cluster)),
            2,
            1,
            1,
            (task, splits, output) -> training.sample(task, splits.next(), tableBytes, output));
    if (sample.rows() == 0) {
      return Optional.empty();
    }
    long rows = sample.counters()[0];
    double norm = training.longest.value().stream().reduce(0.0, Math::max);
    return Partitions.collect(
            StoredRows.tasks(
                List.of(sample.all()),
                List.of(sample),
                Codebook.class,
                slice -> List.of(training.train(sample.open(slice), rows, norm)).iterator()))
        .stream()
        .findFirst();
  }

  /** A reservoir, whose size is the task's share of the sample. */
  private Iterator<Entry> sample(
      int task, List<TableSplit> splits, double tableBytes, MapOutput output) {
    double share = (double) splits.stream().mapToLong(TableSplit::bytes).sum() / tableBytes;
    ElementReader reader = new ElementReader(elements);
    Random random = new Random(Hashing.mix(task));
    List<UnsafeArrayData> kept = new ArrayList<>();
    double norm = 0;
    long seen = 0;
    for (TableSplit split : splits) {
      for (Iterator<InternalRow> rows = scan.read(split); rows.hasNext(); ) {
        InternalRow row = rows.next();
        if (row.isNullAt(1)) {
          continue;
        }
        ArrayData vector = row.getArray(1);
        boolean hasRoom = kept.size() <= share * capacity(vector);
        seen++;
        long place = hasRoom ? kept.size() : random.nextLong(seen);
        if (geometry == Geometry.PRODUCT) {
          double own = IndexSpace.norm(reader.read(vector));
          norm = Double.isFinite(own) ? Math.max(norm, own) : norm;
        }
        if (hasRoom || place < kept.size()) {
          FlatVector embedding = reader.read(vector);
          if (embedding.rows() == 0 || !IndexSpace.hasScore(geometry, embedding)) {
            continue;
          } else if (hasRoom) {
            kept.add(null);
          }
          kept.set((int) place, ElementReader.toUnsafeArray(embedding));
        }
      }
    }
    output.counters[0] = seen;
    longest.add(norm);
    Records records = new Records(2);
    return Iterators.each(
        kept.iterator(), vector -> records.start(random.nextLong()).add(vector).to(0));
  }

  /** How many such vectors the whole sample has room for. */
  private double capacity(ArrayData vector) {
    return sampleBytes
        / (64.0 + vector.numElements() * Math.max(Float.BYTES, elements.defaultSize()));
  }

  private Codebook train(Iterator<UnsafeRow> rows, long tableRows, double norm) {
    DataType stored = elements instanceof DecimalType ? DataTypes.DoubleType : elements;
    List<FlatVector> sample = new ArrayList<>();
    // Ids are random, and their order does not depend on how the shuffle's blocks arrive.
    for (Iterator<UnsafeRow> sorted = RowSorter.byId(rows, 2, null); sorted.hasNext(); ) {
      ArrayData vector = sorted.next().getArray(1);
      if (sample.size() < capacity(vector)) {
        // A new reader makes a new copy.
        sample.add(new ElementReader(stored).read(vector));
      }
    }
    return Codebook.train(IndexSpace.fit(geometry, sample, norm), sample, tableRows, kernels);
  }
}
