package io.arraylane.vectorindex.format;

import io.arraylane.parquet.decode.ChunkPages;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** What the build learned of one data file. It is stored as a record for each split. */
public final class FileNotes {
  /** The positions of the rows that have codes, or have no score and so need none. */
  public final RoaringBitmap seen = new RoaringBitmap();

  /** The vector column's pages, for the row groups whose pages the file does not list itself. */
  public final List<ChunkPages> pages = new ArrayList<>();

  public byte[] toRecord() {
    seen.runOptimize();
    return Blocks.toBytes(
        out -> {
          seen.serialize(out);
          out.writeInt(pages.size());
          for (ChunkPages chunk : pages) {
            chunk.write(out);
          }
        });
  }

  /** Adds the records of a block. */
  void addAll(ByteBuffer block) {
    try (DataInputStream in = Blocks.input(block)) {
      while (in.available() > 0) {
        RoaringBitmap positions = new RoaringBitmap();
        positions.deserialize(in);
        seen.or(positions);
        for (int left = in.readInt(); left > 0; left--) {
          pages.add(ChunkPages.read(in));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
