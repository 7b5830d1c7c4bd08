package io.arraylane.vectorindex.format;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;

/** The folder that holds the indexes of one table. It needs no rename, as S3 has none. */
public interface IndexFolder extends Serializable {
  String NAME = "_arraylane";

  /** An open file. */
  interface Input extends Closeable {
    void readFully(long position, byte[] target) throws IOException;
  }

  /** The length of each file, by its name. Nothing if there is no such folder. */
  Map<String, Long> list() throws IOException;

  OutputStream create(String name) throws IOException;

  Input open(String name, long length) throws IOException;

  void delete(String name) throws IOException;

  /** Before a build. Nobody who may not read this data file shall read the index. */
  default void prepare(Optional<String> dataFile) throws IOException {}

  /** Removes the folder itself, if it is empty. */
  default void tidy() throws IOException {}
}
