package io.arraylane.interop;

import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.ProjectingInternalRow;
import org.apache.spark.sql.types.StructType;

/** Rows that show a part of another, and copy nothing. */
public final class RowViews {
  private RowViews() {}

  /** Shows the first fields of whichever row it is given to project: one for each of the schema. */
  public static ProjectingInternalRow firstFields(StructType schema) {
    return new ProjectingInternalRow(
        schema,
        Scala.<Object>seq(IntStream.range(0, schema.length()).boxed().toList()).toIndexedSeq());
  }
}
