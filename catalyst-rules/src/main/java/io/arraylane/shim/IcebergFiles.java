package io.arraylane.shim;

import java.io.FileNotFoundException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;

/** An Iceberg table's {@code FileIO}, which holds the credentials for the table's folder. */
public record IcebergFiles(Serializable fileIo) implements Serializable {
  /** The length of each file in the folder, by its name. */
  public Map<String, Long> list(String folder) {
    if (!Members.has(fileIo.getClass(), "listPrefix")) {
      return Map.of();
    }
    Map<String, Long> lengths = new HashMap<>();
    try {
      for (Object file : (Iterable<?>) Members.call(fileIo, "listPrefix", folder + "/")) {
        String location = (String) Members.call(file, "location");
        lengths.put(
            location.substring(location.lastIndexOf('/') + 1), (Long) Members.call(file, "size"));
      }
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof FileNotFoundException)) {
        throw e;
      }
    }
    return lengths;
  }

  public OutputStream create(String location) {
    if (!Members.has(fileIo.getClass(), "listPrefix")) {
      throw new UnsupportedOperationException(fileIo.getClass().getName() + " cannot list files");
    }
    return (OutputStream)
        Members.call(Members.call(fileIo, "newOutputFile", location), "createOrOverwrite");
  }

  public IcebergSplit.Stream open(String location, long length) {
    return new IcebergSplit.Stream(
        (InputStream)
            Members.call(Members.call(fileIo, "newInputFile", location, length), "newStream"));
  }

  public void delete(String location) {
    Members.call(fileIo, "deleteFile", location);
  }
}
