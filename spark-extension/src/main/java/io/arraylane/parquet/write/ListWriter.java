package io.arraylane.parquet.write;

import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Errors;
import io.arraylane.type.Primitives;
import io.arraylane.vector.FlatVector;
import io.arraylane.vector.Primitive;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/**
 * Writes one list column of one row group. Levels go a run at a time, and floating values in bulk.
 */
final class ListWriter implements AutoCloseable {
  // Parquet copies a page five times on its way, which is quick while it stays in the cache.
  private static final int FLOATING_PAGE_BYTES = 128 << 10;

  private final ColumnDescriptor column;
  private final ParquetProperties properties;
  private final PageWriter pages;
  private final ElementReader reader;
  private final int emptyLevel;
  private final int pageBytes;
  private final LevelWriter repetitions = new LevelWriter(1);
  private final LevelWriter definitions;
  // Null for floating values, which neither a dictionary nor statistics would repay.
  private final ValuesWriter integers;
  private ByteBuffer floating = ByteBuffer.allocate(0);
  private int entries;
  private int rows;
  private long plainBytes;

  ListWriter(
      StructField field, ColumnDescriptor column, ParquetProperties properties, PageWriter pages) {
    this.column = column;
    this.properties = properties;
    this.pages = pages;
    DataType element = ((ArrayType) field.dataType()).elementType();
    reader = new ElementReader(element);
    emptyLevel = field.nullable() ? 1 : 0;
    definitions = new LevelWriter(column.getMaxDefinitionLevel());
    integers =
        Primitives.of(element).orElseThrow().isFloating()
            ? null
            : properties.newValuesWriter(column);
    pageBytes =
        Math.min(
            properties.getPageSizeThreshold(),
            integers == null ? FLOATING_PAGE_BYTES : Integer.MAX_VALUE);
  }

  /** {@code list} is null for NULL. */
  void add(ArrayData list) throws IOException {
    int size = list == null ? 0 : list.numElements();
    repetitions.add(0, 1);
    repetitions.add(1, Math.max(0, size - 1));
    if (size == 0) {
      definitions.add(list == null ? levelOfNull(emptyLevel, 0) : emptyLevel, 1);
    } else {
      addElements(reader.read(list));
    }
    entries += Math.max(1, size);
    // An entry counts even if it has no value, so that a page's entries are bounded too.
    if (++rows >= properties.getPageRowCountLimit() || Math.max(plainBytes, entries) >= pageBytes) {
      endPage();
    }
  }

  /** The level of a NULL where one that is present has {@code present}. */
  private int levelOfNull(int present, int least) {
    if (present <= least) {
      throw Errors.atRuntime(
          "%s: a NULL stands where the schema allows none".formatted(column.getPath()[0]));
    }
    return present - 1;
  }

  private void addElements(FlatVector elements) {
    int valueLevel = column.getMaxDefinitionLevel();
    boolean isWhole = elements.validity().isValid(0, elements.rows());
    for (int from = 0, to; from < elements.rows(); from = to + 1) {
      to = isWhole ? elements.rows() : from;
      while (to < elements.rows() && elements.validity().isValid(to)) {
        to++;
      }
      definitions.add(valueLevel, to - from);
      addValues(elements.slice(from, to - from));
      if (to < elements.rows()) {
        definitions.add(levelOfNull(valueLevel, emptyLevel + 1), 1);
      }
    }
  }

  private void addValues(FlatVector values) {
    int bytes = Math.multiplyExact(values.rows(), Math.max(Integer.BYTES, values.type().bytes()));
    plainBytes += bytes;
    if (integers != null) {
      for (int i = 0; i < values.rows(); i++) {
        if (values.type() == Primitive.LONG) {
          integers.writeLong(values.longAt(i));
        } else {
          integers.writeInteger((int) values.longAt(i));
        }
      }
      return;
    }
    if (floating.remaining() < bytes) {
      int capacity = Math.max(2 * floating.capacity(), Math.addExact(floating.position(), bytes));
      floating = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN).put(floating.flip());
    }
    if (values.values() instanceof float[] floats) {
      floating.asFloatBuffer().put(floats, values.offset(), values.rows());
    } else {
      floating.asDoubleBuffer().put((double[]) values.values(), values.offset(), values.rows());
    }
    floating.position(floating.position() + bytes);
  }

  private void endPage() throws IOException {
    BytesInput values =
        integers == null
            ? BytesInput.from(floating.array(), 0, floating.position())
            : integers.getBytes();
    pages.writePage(
        BytesInput.concat(repetitions.take(), definitions.take(), values),
        entries,
        rows,
        // Unknown. Without a least and a greatest value, a count would mark the page as all NULL.
        Statistics.getBuilderForReading(column.getPrimitiveType()).build(),
        Encoding.RLE,
        Encoding.RLE,
        integers == null ? Encoding.PLAIN : integers.getEncoding());
    if (integers != null) {
      integers.reset();
    }
    floating.clear();
    entries = 0;
    rows = 0;
    plainBytes = 0;
  }

  long bufferedBytes() {
    return pages.getMemSize() + plainBytes;
  }

  /** Hands over what is left. */
  void finish() throws IOException {
    if (rows > 0) {
      endPage();
    }
    DictionaryPage dictionary = integers == null ? null : integers.toDictPageAndClose();
    if (dictionary != null) {
      pages.writeDictionaryPage(dictionary);
    }
  }

  @Override
  public void close() {
    if (integers != null) {
      integers.close();
    }
  }
}
