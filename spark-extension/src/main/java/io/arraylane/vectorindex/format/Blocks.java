package io.arraylane.vectorindex.format;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Every byte of an index lies in a block: a length, so many bytes, and their CRC-32C. */
final class Blocks {
  static final int OVERHEAD = 2 * Integer.BYTES;

  private static final int VERSION = 1;
  private static final int MAGIC = 0x414C5649; // "ALVI"

  interface Writer {
    void write(DataOutput out) throws IOException;
  }

  interface Reader<T> {
    T read(DataInput in) throws IOException;
  }

  /** A file that a later release wrote, which this one must neither use nor replace. */
  static final class NewerFormat extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NewerFormat(int version) {
      super(
          "it has format %d, and this release of Arraylane reads only format %d"
              .formatted(version, VERSION));
    }
  }

  private Blocks() {}

  static void write(DataOutput out, byte[] bytes, int length) throws IOException {
    out.writeInt(length);
    out.write(bytes, 0, length);
    out.writeInt(checksum(bytes, 0, length));
  }

  static boolean hasWhole(ByteBuffer bytes) {
    int room = bytes.remaining() - OVERHEAD;
    return room >= 0 && Integer.compareUnsigned(bytes.getInt(bytes.position()), room) <= 0;
  }

  /** The bytes that the next block takes, as far as its start tells. */
  static long leastLength(ByteBuffer bytes) {
    boolean hasLength = bytes.remaining() >= Integer.BYTES;
    return OVERHEAD + (hasLength ? Integer.toUnsignedLong(bytes.getInt(bytes.position())) : 0);
  }

  /** Takes one block, and gives a view of its contents. */
  static ByteBuffer take(ByteBuffer bytes, String file) {
    if (!hasWhole(bytes)) {
      throw new DamagedIndexException(file, "ends within a block");
    }
    int length = bytes.getInt();
    int start = bytes.position();
    // No block is empty. If one could be, a stretch of zeros would pass for whole blocks.
    if (length == 0
        || bytes.position(start + length).getInt()
            != checksum(bytes.array(), bytes.arrayOffset() + start, length)) {
      throw new DamagedIndexException(file, "fails its checksum");
    }
    return bytes.slice(start, length);
  }

  private static int checksum(byte[] bytes, int from, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, from, length);
    return (int) crc.getValue();
  }

  static byte[] toBytes(Writer contents) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      contents.write(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static DataInputStream input(ByteBuffer block) {
    return new DataInputStream(
        new ByteArrayInputStream(
            block.array(), block.arrayOffset() + block.position(), block.remaining()));
  }

  /** A file of one block, which starts with the format's version. Returns the file's length. */
  static long writeFile(IndexFolder folder, String name, Writer contents) throws IOException {
    byte[] bytes =
        toBytes(
            out -> {
              out.writeInt(MAGIC);
              out.writeInt(VERSION);
              contents.write(out);
            });
    try (DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(folder.create(name)))) {
      write(out, bytes, bytes.length);
    }
    return (long) bytes.length + OVERHEAD;
  }

  static <T> T readFile(IndexFolder folder, String name, long length, Reader<T> contents) {
    try (IndexFolder.Input file = folder.open(name, length)) {
      byte[] bytes = new byte[Math.toIntExact(length)];
      file.readFully(0, bytes);
      DataInput in = input(take(ByteBuffer.wrap(bytes), name));
      if (in.readInt() != MAGIC) {
        throw new DamagedIndexException(name, "is no file of an index");
      }
      int version = in.readInt();
      if (version > VERSION) {
        throw new NewerFormat(version);
      }
      return contents.read(in);
    } catch (DamagedIndexException | NewerFormat e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new DamagedIndexException(name, e);
    }
  }
}
