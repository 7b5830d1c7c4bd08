package io.arraylane;

import io.arraylane.analysis.registry.LateRegistration;
import io.arraylane.interop.Columns;
import io.arraylane.optimizer.JoinByRank;
import io.arraylane.planning.Injections;
import io.arraylane.shim.SparkVersions;
import io.arraylane.type.FixedArrayType;
import io.arraylane.type.stored.StoredSizes;
import java.util.Arrays;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Arraylane's Java and Scala API, apart from its {@link functions}. */
public final class Arraylane {
  private Arraylane() {}

  /**
   * Adds the functions to a session that is already running. There they check sizes but return
   * plain lists; the type and the fast operators need {@link ArraylaneExtensions}.
   */
  public static void register(SparkSession session) {
    SparkVersions.requireSupported();
    Injections.intoRunning(session);
  }

  /** {@code element[size]}, for {@code Column.cast} and {@link #schema}. */
  public static ArrayType fixedArrayType(DataType element, int size) {
    return FixedArrayType.of(element, size);
  }

  /**
   * The schema with its sizes in field metadata, for a reader: Spark rebuilds the types of the
   * schema that it is given, and only metadata survives that.
   */
  public static StructType schema(StructType columns) {
    return new StructType(
        Arrays.stream(columns.fields()).map(StoredSizes::stored).toArray(StructField[]::new));
  }

  /** An inner {@link #nearestJoin(Dataset, Dataset, int, Column, String)}. */
  public static Dataset<Row> nearestJoin(Dataset<?> left, Dataset<?> right, int k, Column by) {
    return nearestJoin(left, right, k, by, "inner");
  }

  /**
   * Each left row beside its k nearest right rows, exactly. A pair whose score is NULL is dropped.
   *
   * @param by a distance (the least is nearest) or a similarity (the greatest is) of a vector from
   *     each side
   * @param how {@code inner}, or {@code left} to keep the left rows that have no match
   */
  public static Dataset<Row> nearestJoin(
      Dataset<?> left, Dataset<?> right, int k, Column by, String how) {
    Dataset<Row> joined = left.join(right, functions.nearest_by(by, k), how);
    // This refuses a bad join now, and not when it is first run.
    Dataset<Row> planned = Columns.rewritten(joined, JoinByRank::rewrite);
    if (LateRegistration.hasExtension(left.sparkSession())) {
      return joined;
    }
    register(left.sparkSession());
    return planned;
  }
}
