package io.arraylane.clustering;

import io.arraylane.cluster.Vectors;
import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Iterators;
import io.arraylane.interop.Partitions;
import io.arraylane.interop.Scala;
import io.arraylane.kernel.Kernels;
import io.arraylane.plan.KMeans;
import io.arraylane.shuffle.Cluster;
import io.arraylane.shuffle.StoredInput;
import io.arraylane.shuffle.StoredRows;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.FloatType;

/** Computes the input of k-means once, checks it, and stores it in random buckets. */
final class InputVectors {
  // A sum of any number of shorter vectors stays finite.
  private static final double MAX_NORM = 1e280;

  private static final int SIZES = 0;
  private static final int SQUARED_SIZES = 1;

  private InputVectors() {}

  /** Leaves out the rows that have no score. For the cosine, the others get length 1. */
  static StoredVectors store(
      SparkPlan plan, Attribute column, KMeans.Options options, Kernels kernels) {
    DataType elements = ((ArrayType) column.dataType()).elementType();
    int ordinal =
        Scala.list(plan.output()).stream().map(Attribute::exprId).toList().indexOf(column.exprId());
    RDD<InternalRow> input =
        plan.supportsColumnar() ? Partitions.rowsOf(plan.executeColumnar()) : plan.execute();
    RDD<UnsafeRow> rows =
        Partitions.map(
            input,
            UnsafeRow.class,
            (partition, each) -> usable(each, ordinal, elements, options.isSpherical(), kernels));
    Cluster cluster = Cluster.of(rows.context());
    StoredRows stored =
        StoredInput.write(
            plan,
            rows,
            StoredVector.COLUMNS,
            cluster.bucketsFor(StoredInput.estimatedBytes(plan), rows.getNumPartitions()),
            2,
            (row, counters) -> {
              long size = size(row);
              counters[SIZES] += size;
              counters[SQUARED_SIZES] += size * size;
              return -1;
            });
    if (stored.rows() < options.k()) {
      throw Setup.error(
          "%d rows have a usable vector, which is too few for %d clusters",
          stored.rows(), options.k());
    }
    Primitive precision = elements instanceof FloatType ? Primitive.FLOAT : Primitive.DOUBLE;
    return new StoredVectors(
        stored, new Setup(options, precision, commonSize(stored, cluster), kernels, cluster));
  }

  private static Iterator<UnsafeRow> usable(
      Iterator<InternalRow> rows,
      int ordinal,
      DataType elements,
      boolean isSpherical,
      Kernels kernels) {
    ElementReader reader = new ElementReader(elements);
    Function<StoredVector, UnsafeRow> encoder = StoredVector.encoder();
    Iterator<FlatVector> vectors =
        Iterators.each(
            rows,
            row ->
                row.isNullAt(ordinal)
                    ? null
                    : prepare(reader.read(row.getArray(ordinal)), isSpherical, kernels));
    return Iterators.each(
        Iterators.filter(vectors, Objects::nonNull),
        vector -> encoder.apply(new StoredVector(0, 0, vector, 1, 0)));
  }

  /** Null for a vector that has no score. */
  private static FlatVector prepare(FlatVector given, boolean isSpherical, Kernels kernels) {
    if (!given.validity().isValid(0, given.rows())) {
      return null;
    }
    FlatVector vector = Vectors.floating(given);
    double norm = Vectors.norm(vector, kernels);
    if (!(norm <= MAX_NORM)) {
      if (!IntStream.range(0, vector.rows()).allMatch(i -> Double.isFinite(vector.doubleAt(i)))) {
        return null;
      } else if (!isSpherical) {
        throw Setup.error("a vector's length must be at most 1e280, but one is %s", norm);
      }
    }
    return !isSpherical ? vector : norm == 0 ? null : Vectors.normalized(vector, kernels);
  }

  private static int size(UnsafeRow row) {
    return row.getArray(StoredVector.VECTOR).numElements();
  }

  /** The sizes are all alike just if their variance is zero. */
  private static int commonSize(StoredRows stored, Cluster cluster) {
    long[] totals = stored.counters();
    long size = totals[SIZES] / stored.rows();
    if (totals[SIZES] != size * stored.rows() || totals[SQUARED_SIZES] != size * totals[SIZES]) {
      throw sizesDiffer(stored, cluster);
    } else if (size == 0) {
      throw Setup.error("the vectors are empty");
    }
    return (int) size;
  }

  private static RuntimeException sizesDiffer(StoredRows stored, Cluster cluster) {
    RDD<long[]> counted =
        Partitions.map(
            stored.scan(cluster),
            long[].class,
            (partition, rows) -> {
              Map<Long, Long> counts = new TreeMap<>();
              rows.forEachRemaining(row -> counts.merge((long) size(row), 1L, Long::sum));
              return Iterators.each(
                  counts.entrySet().iterator(),
                  each -> new long[] {each.getKey(), each.getValue()});
            });
    Map<Long, Long> counts = new TreeMap<>();
    Partitions.collect(counted).forEach(each -> counts.merge(each[0], each[1], Long::sum));
    List<Long> sizes =
        counts.keySet().stream()
            .sorted((one, other) -> Long.compare(counts.get(other), counts.get(one)))
            .toList();
    return Setup.error(
        "sizes differ (most vectors have %d elements, but one has %d)", sizes.get(0), sizes.get(1));
  }
}
