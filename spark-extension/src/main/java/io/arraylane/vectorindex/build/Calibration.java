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
    IndexFolder folder, Shared<Codebook> codebook, Shared<ProbeTrial> trial, Kernels kernels)
    implements StoredRows.Writer<Part> {

  static ProbeLimits run(
      SparkContext context,
      IndexFolder folder,
      Shared<Codebook> codebook,
      List<Part> parts,
      List<float[]> sample) {
    int cells = codebook.value().cells();
    Kernels kernels = Settings.kernels();
    ProbeTrial trial = new ProbeTrial(codebook.value().space(), sample);
    StoredRows results =
        StoredRows.write(
            Rdds.ofEach(context, parts.stream().filter(part -> part.firstKey() < cells).toList()),
            2,
            1,
            0,
            new Calibration(folder, codebook, new Shared<>(context, trial), kernels));
    int queries = trial.queries();
    RDD<long[][]> nearest =
        StoredRows.tasks(
            List.of(results.all()),
            List.of(results),
            long[][].class,
            all -> List.<long[][]>of(merge(results.open(all), queries)).iterator());
    return trial.limits(codebook.value(), Partitions.collect(nearest).get(0), kernels);
  }

  @Override
  public Iterator<Entry> write(int task, Iterator<Part> parts, MapOutput output) {
    Part part = parts.next();
    try (PartReader in = new PartReader(folder, codebook.value().cells(), List.of(part))) {
      long[][] nearest =
          trial.value().search(codebook.value(), part.firstKey(), part.endKey(), in, kernels);
      Records records = new Records(2);
      return Iterators.each(
          IntStream.range(0, nearest.length).iterator(),
          query ->
              records.start(query).add(UnsafeArrayData.fromPrimitiveArray(nearest[query])).to(0));
    }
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
