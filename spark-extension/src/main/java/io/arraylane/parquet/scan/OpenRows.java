package io.arraylane.parquet.scan;

import io.arraylane.interop.Errors;
import io.arraylane.interop.Scala;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.NoSuchElementException;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Rows whose source opens in the first {@link #hasNext}, where Spark adds the file's name to an
 * error. What it opened is closed at the end of the rows, or when Spark closes this.
 */
final class OpenRows extends AbstractIterator<Object> implements Closeable {
  interface Source {
    Iterator<?> open(OpenRows owner) throws IOException;
  }

  private final Source source;
  private final Deque<Closeable> owned = new ArrayDeque<>();
  private Iterator<?> rows;

  OpenRows(Source source) {
    this.source = source;
  }

  <T> T own(T resource) {
    if (resource instanceof Closeable closeable) {
      owned.push(closeable);
    }
    return resource;
  }

  @Override
  public boolean hasNext() {
    try {
      rows = rows == null ? source.open(this) : rows;
      if (rows.hasNext()) {
        return true;
      }
      close();
      return false;
    } catch (IOException e) {
      throw Errors.rethrow(e);
    }
  }

  @Override
  public Object next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    return rows.next();
  }

  @Override
  public void close() throws IOException {
    rows = Scala.seqOf().iterator();
    if (!owned.isEmpty()) {
      try (Closeable unused = owned.removeLast()) {
        close();
      }
    }
  }
}
