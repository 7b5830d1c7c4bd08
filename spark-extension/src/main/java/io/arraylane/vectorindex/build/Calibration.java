package io.arraylane.vectorindex.build;

import io.arraylane.config.Settings;
import io.arraylane.index.Codebook;
import io.arraylane.index.ProbeLimits;
import io.arraylane.index.ProbeTrial;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Rdds;
import io.arraylane.interop.Shared;
import io.arraylane.interop.ShuffleFiles.Entry;
import io.arraylane.kernel.Kernels;
import io.arraylane.shuffle.MapOutput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.Part;
import io.arraylane.vectorindex.format.PartReader;
import io.arraylane.vectorindex.table.Records;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Runs a {@link ProbeTrial}, with a task for each part. A stored row is one query's result there.
 */
record Calibration(
    IndexFolder folder,
    Shared<Codebook> codebook,
    Shared<ProbeTrial> trial,
    int buckets,
    Kernels kernels)
    implements StoredRows.Writer<Part> {

  private static final int PARTS_PER_MERGE = 64;

  static ProbeLimits run(
      SparkContext context,
      IndexFolder folder,
      Shared<Codebook> codebook,
      List<Part> parts,
      List<float[]> sample) {
    int cells = codebook.value().cells();
    Kernels kernels = Settings.kernels();
    ProbeTrial trial = new ProbeTrial(codebook.value().space(), sample);
    List<Part> ofCells = parts.stream().filter(part -> part.firstKey() < cells).toList();
    // With thousands of parts, one task would take minutes to merge the results.
    int buckets = 1 + ofCells.size() / PARTS_PER_MERGE;
    Shared<ProbeTrial> shared = new Shared<>(context, trial);
    StoredRows results =
        StoredRows.write(
            Rdds.ofEach(context, ofCells),
            2,
            buckets,
            0,
            new Calibration(folder, codebook, shared, buckets, kernels));
    int queries = trial.queries();
    RDD<long[][]> merged =
        StoredRows.tasks(
            results.all().wholeBuckets(buckets),
            List.of(results),
            long[][].class,
            some -> List.<long[][]>of(merge(results.open(some), queries)).iterator());
    List<long[][]> byBucket = Partitions.collect(merged);
    shared.release();
    long[][] nearest = new long[queries][];
    Arrays.setAll(nearest, query -> byBucket.get(query % buckets)[query]);
    return trial.limits(codebook.value(), nearest, kernels);
  }

  @Override
  public Iterator<Entry> write(int task, Iterator<Part> parts, MapOutput output) {
    Part part = parts.next();
    PartReader in = new PartReader(folder, codebook.value().cells(), List.of(part));
    long[][] nearest =
        trial.value().search(codebook.value(), part.firstKey(), part.endKey(), in, kernels);
    Records records = new Records(2);
    return Iterators.each(
        IntStream.range(0, nearest.length).iterator(),
        query ->
            records
                .start(query)
                .add(UnsafeArrayData.fromPrimitiveArray(nearest[query]))
                .to(query % buckets));
  }

  private static long[][] merge(Iterator<UnsafeRow> results, int queries) {
    long[][] nearest = new long[queries][0];
    results.forEachRemaining(
        row -> {
          int query = (int) row.getLong(StoredRows.ID);
          nearest[query] = ProbeTrial.merge(nearest[query], row.getArray(1).toLongArray());
        });
    return nearest;
  }
}
