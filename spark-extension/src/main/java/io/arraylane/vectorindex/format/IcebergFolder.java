package io.arraylane.vectorindex.format;

import io.arraylane.function.ArraylaneFunction.Input;
import io.arraylane.shim.IcebergFiles;
import io.arraylane.shim.IcebergSplit;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** The index folder of an Iceberg table, through the table's own {@code FileIO}. */
public record IcebergFolder(IcebergFiles files, String table) implements IndexFolder {
  @Override
  public Map<String, Long> list() {
    return files.list(toString());
  }

  @Override
  public OutputStream create(String name) {
    return files.create(this + "/" + name);
  }

  @Override
  public Input open(String name, long length) {
    IcebergSplit.Stream stream = files.open(this + "/" + name, length);
    return new Input() {
      @Override
      public void readFully(long position, byte[] target) throws IOException {
        if (stream.readsRanges()) {
          stream.readRange(position, target);
        } else {
          stream.seek(position);
          new DataInputStream(stream.bytes()).readFully(target);
        }
      }

      @Override
      public void close() throws IOException {
        stream.bytes().close();
      }
    };
  }

  @Override
  public void delete(String name) {
    files.delete(this + "/" + name);
  }

  @Override
  public String toString() {
    return table + "/" + NAME;
  }
}
