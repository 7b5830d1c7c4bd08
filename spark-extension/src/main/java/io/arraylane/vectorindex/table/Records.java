package io.arraylane.vectorindex.table;

import io.arraylane.interop.ShuffleFiles.Entry;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;

/** Makes the rows that an index's stages store: a few BIGINT columns, and then some of bytes. */
public final class Records {
  private final UnsafeRowWriter writer;
  private int column;

  public Records(int columns) {
    writer = new UnsafeRowWriter(columns);
  }

  /** Begins a row, and ends the life of the last. */
  public Records start(long id) {
    writer.reset();
    writer.zeroOutNullBytes();
    column = 0;
    return add(id);
  }

  public Records add(long value) {
    writer.write(column++, value);
    return this;
  }

  public Records add(byte[] value) {
    writer.write(column++, value);
    return this;
  }

  public Records add(UnsafeRow value) {
    writer.write(column++, value);
    return this;
  }

  public Records add(UnsafeArrayData value) {
    int start = writer.cursor();
    writer.write(value);
    writer.setOffsetAndSizeFromPreviousCursor(column++, start);
    return this;
  }

  public Entry to(int bucket) {
    return new Entry(bucket, writer.getRow());
  }
}
