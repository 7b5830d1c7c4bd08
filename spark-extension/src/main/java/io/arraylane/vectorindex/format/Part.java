package io.arraylane.vectorindex.format;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/**
 * A file with the blocks of consecutive keys. The first keys of an index are its cells, and then
 * each data file has one for its {@link FileNotes}.
 *
 * @param offsets for each key, where its records start and where its directory does; and then the
 *     length of the file
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Part(String name, int firstKey, long[] offsets) implements Serializable {
  public int endKey() {
    return firstKey + offsets.length / 2;
  }

  public long length() {
    return offsets[offsets.length - 1];
  }

  void write(DataOutput out) throws IOException {
    out.writeUTF(name);
    out.writeInt(firstKey);
    out.writeInt(offsets.length);
    for (long offset : offsets) {
      out.writeLong(offset);
    }
  }

  static Part read(DataInput in) throws IOException {
    Part part = new Part(in.readUTF(), in.readInt(), new long[in.readInt()]);
    for (int at = 0; at < part.offsets.length; at++) {
      part.offsets[at] = in.readLong();
    }
    return part;
  }
}
