package io.arraylane.parquet.write;

import io.arraylane.function.value.ElementReader;
import io.arraylane.interop.Errors;
import io.arraylane.type.Primitives;
import io.arraylane.vector.FlatVector;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/** Writes one list column of one row group. Its levels go a run at a time. */
final class ListWriter implements AutoCloseable {
  // Parquet copies a page five times on its way, which is quick while it stays in the cache.
  private static final int SMALL_PAGE_BYTES = 128 << 10;

  private final ColumnDescriptor column;
  private final ParquetProperties properties;
  private final PageWriter pages;
  private final ElementReader reader;
  private final int emptyLevel;
  private final boolean allowsSmallPages;
  private final LevelWriter repetitions = new LevelWriter(1);
  private final LevelWriter definitions;
  private final ValueEncoder values;
  private boolean wantsSmallPage;
  private int entries;
  private int rows;
  private long plainBytes;

  ListWriter(
      StructField field,
      ColumnDescriptor column,
      ParquetProperties properties,
      CompressionCodecName codec,
      PageWriter pages) {
    this.column = column;
    this.properties = properties;
    this.pages = pages;
    DataType element = ((ArrayType) field.dataType()).elementType();
    reader = new ElementReader(element);
    emptyLevel = field.nullable() ? 1 : 0;
    definitions = new LevelWriter(column.getMaxDefinitionLevel());
    values =
        new ValueEncoder(Primitives.of(element).orElseThrow(), properties.newValuesWriter(column));
    // Snappy looks for repeats within 64 KB. Other codecs find more of them in a larger page.
    allowsSmallPages =
        codec == CompressionCodecName.SNAPPY || codec == CompressionCodecName.UNCOMPRESSED;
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
    rows++;
    if (isPageFull()) {
      endPage();
    }
  }

  private boolean isPageFull() {
    // An entry counts even if it has no value, so that a page's entries are bounded too.
    long bytes = Math.max(plainBytes, entries);
    // As parquet-java does, end a page within a tenth of the limit.
    long limit = properties.getPageSizeThreshold() * 9L / 10;
    if (wantsSmallPage) {
      limit = Math.min(limit, SMALL_PAGE_BYTES);
    } else if (rows < properties.getMinRowCountForPageSizeCheck()) {
      // Spark's pages have at least this many rows, and the first page decides on a dictionary.
      // Four times the limit is enough for any dictionary that fits to pay for itself.
      limit *= 4;
    }
    return bytes >= limit || rows >= properties.getPageRowCountLimit();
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
      values.add(elements.slice(from, to - from));
      plainBytes += (long) (to - from) * Math.max(Integer.BYTES, elements.type().bytes());
      if (to < elements.rows()) {
        definitions.add(levelOfNull(valueLevel, emptyLevel + 1), 1);
      }
    }
  }

  private void endPage() throws IOException {
    ValueEncoder.Page page = values.endPage();
    long storedBefore = pages.getMemSize();
    pages.writePage(
        BytesInput.concat(repetitions.take(), definitions.take(), page.bytes()),
        entries,
        rows,
        // Unknown. Without a least and a greatest value, a count would mark the page as all NULL.
        Statistics.getBuilderForReading(column.getPrimitiveType()).build(),
        Encoding.RLE,
        Encoding.RLE,
        page.encoding());
    boolean compressedLittle = pages.getMemSize() - storedBefore > plainBytes * 3 / 4;
    wantsSmallPage = allowsSmallPages && values.isInBulk() && compressedLittle;
    values.startPage();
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
    DictionaryPage dictionary = values.dictionary();
    if (dictionary != null) {
      pages.writeDictionaryPage(dictionary);
    }
  }

  @Override
  public void close() {
    values.close();
  }
}
