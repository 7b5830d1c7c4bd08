package io.arraylane.parquet.decode;

import io.arraylane.parquet.io.Bytes;
import io.arraylane.parquet.io.FileWindow;
import io.arraylane.parquet.io.SnappyLiterals;
import io.arraylane.vector.Buffer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.spark.sql.execution.metric.SQLMetric;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;

/** Reads one column's chunks a page at a time, into buffers that each page reuses. */
final class PageReader {
  // The header of a page of numbers, statistics included, takes about 100.
  private static final int MAX_HEADER_BYTES = 1024;

  private final ListFile file;
  private final ListLayout layout;
  private final SQLMetric pagesRead;
  private final FileWindow window;
  private final Buffer pageBuffer = new Buffer();
  private final Buffer dictionaryBuffer = new Buffer();
  private final Buffer valueBuffer = new Buffer();

  private ListFile.RowGroup group;
  private ColumnChunkMetaData chunk;
  private long position;
  private long chunkEnd;
  // Where the pages that are wanted end. Nothing past it is read ahead.
  private long end;
  private long entriesLeft;
  private Bytes dictionary;
  private OffsetIndex index;
  private Deque<ReadPlan.PageRun> runsLeft;
  private boolean skipsPages;
  private boolean isWithinRow;
  // Null unless the pages are to be noted.
  private ChunkPages notes;
  private long pageStart;

  PageReader(ListFile file, ListLayout layout, SQLMetric pagesRead) {
    this.file = file;
    this.layout = layout;
    this.pagesRead = pagesRead;
    window = new FileWindow(file.bytes());
  }

  void start(ListFile.RowGroup next) throws IOException {
    group = next;
    chunk = group.chunks().get(layout);
    position = chunk.getStartingPos();
    chunkEnd = position + chunk.getTotalSize();
    end = chunkEnd;
    entriesLeft = chunk.getValueCount();
    dictionary = null;
    index = null;
    runsLeft = new ArrayDeque<>(file.fetchedRuns(group, chunk));
    skipsPages = !runsLeft.isEmpty();
    notes = layout.depth() == 1 ? file.notesFor(chunk) : null;
  }

  /**
   * Has {@link #next} stop where the fetched pages around {@code row} of the row group stop, and
   * returns the row that follows them.
   */
  long stopAfterRunOf(long row) {
    while (!runsLeft.isEmpty() && runsLeft.peek().endRow() <= row) {
      runsLeft.pop();
    }
    end = runsLeft.isEmpty() ? chunkEnd : runsLeft.peek().bytes().end();
    return runsLeft.isEmpty() ? group.rows() : runsLeft.peek().endRow();
  }

  /**
   * Moves to the page that holds {@code row} of the row group and returns its first row, if the
   * file has a page index and that page starts after {@code current}.
   */
  OptionalLong jumpTowards(long row, long current) throws IOException {
    if (index == null) {
      index = file.offsetIndex(group, chunk);
    }
    int page = index == null ? -1 : lastPageFrom(row);
    if (page < 0 || index.getFirstRowIndex(page) <= current) {
      return OptionalLong.empty();
    }
    // The index lists data pages only. Before them lies the dictionary.
    while (position < index.getOffset(0)
        && ChunkPages.needsDictionary(index, index.getOffset(page))) {
      if (readPage(index.getOffset(0)) != null) {
        throw new ParquetDecodingException("the page index leaves out a page");
      }
    }
    position = index.getOffset(page);
    skipsPages = true;
    isWithinRow = ChunkPages.continuesRow(index, page);
    return OptionalLong.of(index.getFirstRowIndex(page));
  }

  /** After a jump, whether the next page begins with the end of an earlier row. */
  boolean isWithinRow() {
    return isWithinRow;
  }

  /** The next page that has entries, or null. It is valid until the next call. */
  Page next() throws IOException {
    // Where pages are skipped, the count of entries left is only an upper bound.
    while (entriesLeft > 0 && (!skipsPages || position < end)) {
      Page page = readPage(end);
      if (page != null && page.entries() > 0) {
        return page;
      }
    }
    return null;
  }

  private int lastPageFrom(long row) {
    int low = -1;
    int high = index.getPageCount() - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (index.getFirstRowIndex(middle) <= row) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Null for a page that holds no rows. */
  private Page readPage(long aheadLimit) throws IOException {
    // Early parquet-mr left the dictionary's header out of the chunk's size.
    long limit = Math.min(chunkEnd + MAX_HEADER_BYTES, file.bytes().length());
    if (position < 0 || position >= limit) {
      throw new ParquetDecodingException("the column chunk ends early");
    }
    pageStart = position;
    PageHeader header = readHeader(Math.min(aheadLimit, limit), limit);
    int size = header.getCompressed_page_size();
    if (size < 0 || size > limit - position) {
      throw new ParquetDecodingException("a page of %d bytes overruns its chunk".formatted(size));
    }
    // The next header comes with this page, to save a small read.
    long ahead = Math.min(aheadLimit, limit);
    int fetched = (int) Math.max(size, Math.min((long) size + MAX_HEADER_BYTES, ahead - position));
    Bytes body = window.load(position, fetched, ahead).take(size);
    position += size;
    if (file.verifiesPages() && header.isSetCrc()) {
      verify(body, header.getCrc());
    }
    int plainSize = header.getUncompressed_page_size();
    if (header.getType() == PageType.DICTIONARY_PAGE && header.isSetDictionary_page_header()) {
      readDictionary(header.getDictionary_page_header(), decompress(body, plainSize));
      return null;
    } else if (header.getType() == PageType.DATA_PAGE && header.isSetData_page_header()) {
      DataPageHeader data = header.getData_page_header();
      Optional<SnappyLiterals> literals =
          chunk.getCodec() == CompressionCodecName.SNAPPY && data.getEncoding() == Encoding.PLAIN
              ? SnappyLiterals.of(body, plainSize, pageBuffer)
                  .filter(each -> holdsTheLevels(each.head()))
              : Optional.empty();
      return literals.isPresent()
          ? version1(data, literals.get().head(), literals.get().literals())
          : version1(data, decompress(body, plainSize), List.of());
    } else if (header.getType() == PageType.DATA_PAGE_V2 && header.isSetData_page_header_v2()) {
      return version2(header.getData_page_header_v2(), body, plainSize);
    } else if (header.getType() == PageType.INDEX_PAGE) {
      return null;
    }
    throw new ParquetDecodingException("a header does not describe its " + header.getType());
  }

  /** It reads on to {@code limit} only if the header does not end by {@code likelyLimit}. */
  private PageHeader readHeader(long likelyLimit, long limit) throws IOException {
    int length = (int) Math.max(1, Math.min(MAX_HEADER_BYTES, likelyLimit - position));
    Bytes bytes = window.load(position, length, likelyLimit);
    ByteArrayInputStream in = new ByteArrayInputStream(bytes.array(), bytes.position(), length);
    PageHeader header = new PageHeader();
    try {
      // Util.readPageHeader would allocate up to 100 MB for a string's claimed length.
      header.read(new TCompactProtocol(new TIOStreamTransport(in), length, length));
    } catch (TException | RuntimeException e) {
      if (likelyLimit < limit) {
        return readHeader(limit, limit);
      }
      throw new ParquetDecodingException("a page header cannot be read", e);
    }
    position += length - in.available();
    return header;
  }

  private static void verify(Bytes body, int expected) {
    CRC32 crc = new CRC32();
    crc.update(body.array(), body.position(), body.remaining());
    if ((int) crc.getValue() != expected) {
      throw new ParquetDecodingException(
          "could not verify page integrity, CRC checksum verification failed");
    }
  }

  private Bytes decompress(Bytes body, int size) {
    return file.decompressor().decompress(chunk.getCodec(), body, size, pageBuffer);
  }

  private void readDictionary(DictionaryPageHeader header, Bytes body) {
    Encoding encoding = header.getEncoding();
    if (dictionary != null
        || (encoding != Encoding.PLAIN && encoding != Encoding.PLAIN_DICTIONARY)) {
      throw new ParquetDecodingException("a dictionary in " + encoding + " is unexpected");
    }
    long size = (long) header.getNum_values() * layout.stored().bytes;
    int from = body.skip(size);
    byte[] entries = dictionaryBuffer.bytes((int) size + Bytes.PADDING);
    System.arraycopy(body.array(), from, entries, 0, (int) size);
    dictionary = new Bytes(entries, 0, (int) size);
  }

  private static boolean holdsTheLevels(Bytes head) {
    long end = 0;
    for (int levels = 0; levels < 2 && end <= head.remaining(); levels++) {
      end +=
          Integer.BYTES
              + Integer.toUnsignedLong(Bytes.getInt(head.array(), head.position() + (int) end));
    }
    return end <= head.remaining();
  }

  /** The values go on from the body into {@code rest}. */
  private Page version1(DataPageHeader header, Bytes body, List<Bytes> rest) {
    if (header.getRepetition_level_encoding() != Encoding.RLE
        || header.getDefinition_level_encoding() != Encoding.RLE) {
      throw new ParquetDecodingException("levels are not in the RLE encoding");
    }
    if (header.getNum_values() == 0) {
      return null;
    }
    Bytes repetitions = body.take(body.readInt());
    Bytes definitions = body.take(body.readInt());
    int entries = header.getNum_values();
    return page(
        entries,
        header.getEncoding(),
        repetitions,
        definitions,
        rest.isEmpty()
            ? values(header.getEncoding(), body, entries)
            : new ScatteredValues(body, rest, layout.stored().bytes, valueBuffer));
  }

  private Page version2(DataPageHeaderV2 header, Bytes body, int plainSize) {
    Bytes repetitions = body.take(header.getRepetition_levels_byte_length());
    Bytes definitions = body.take(header.getDefinition_levels_byte_length());
    Bytes values =
        header.isSetIs_compressed() && !header.isIs_compressed()
            ? body
            : decompress(body, plainSize - repetitions.remaining() - definitions.remaining());
    return page(
        header.getNum_values(),
        header.getEncoding(),
        repetitions,
        definitions,
        values(header.getEncoding(), values, header.getNum_values()));
  }

  private Page page(
      int entries, Encoding encoding, Bytes repetitions, Bytes definitions, PageValues values) {
    if (entries < 0 || entries > entriesLeft) {
      throw new ParquetDecodingException(
          "a page claims %d of the %d entries left".formatted(entries, entriesLeft));
    }
    entriesLeft -= entries;
    pagesRead.add(1);
    if (notes != null) {
      notes.add(
          pageStart,
          entries,
          new Runs(
              new Bytes(repetitions.array(), repetitions.position(), repetitions.remaining()), 1),
          encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY);
    }
    return new Page(
        entries,
        new Runs(repetitions, BytesUtils.getWidthFromMaxInt(layout.depth())),
        new Runs(definitions, BytesUtils.getWidthFromMaxInt(layout.valueLevel())),
        values);
  }

  private PageValues values(Encoding encoding, Bytes source, int entries) {
    int width = layout.stored().bytes;
    if (encoding == Encoding.PLAIN) {
      return PageValues.plain(source, width);
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT) {
      return new SplitValues(source, width, valueBuffer);
    } else if (encoding == Encoding.DELTA_BYTE_ARRAY && layout.stored() == Stored.FLOAT16) {
      return new PrefixedValues(source, entries, valueBuffer);
    } else if (encoding == Encoding.DELTA_BINARY_PACKED
        && (layout.stored() == Stored.INT32 || layout.stored() == Stored.INT64)) {
      return new DeltaValues(source, width, valueBuffer);
    } else if (dictionary != null
        && (encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY)) {
      return new DictionaryValues(source, dictionary, width, valueBuffer);
    }
    throw new ParquetDecodingException("a page in " + encoding + " is unexpected");
  }
}
