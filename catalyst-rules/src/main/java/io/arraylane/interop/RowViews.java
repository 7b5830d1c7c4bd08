package io.arraylane.interop;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.types.StructType;

/** Rows that show a part of another, and copy nothing. */
public final class RowViews {
  private RowViews() {}

  /** Shows these fields of whichever row it is given to project. The schema is of those fields. */
  public static ProjectingInternalRow of(StructType schema, List<Integer> fields) {
    return new ProjectingInternalRow(schema, Scala.<Object>seq(fields).toIndexedSeq());
  }

  /** The same for the row's first fields. */
  public static ProjectingInternalRow firstFields(StructType schema) {
    return of(schema, IntStream.range(0, schema.length()).boxed().toList());
  }
}
