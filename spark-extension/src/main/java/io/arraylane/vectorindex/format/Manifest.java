package io.arraylane.vectorindex.format;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What an index covers. It is written last, and so commits its generation.
 *
 * @param committed in milliseconds since 1970
 * @param rows how many have codes
 * @param bytes of the model and the parts
 * @param trainedBytes of the data files from which the centroids were trained
 * @param addedBytes of the data files that were indexed since
 * @param files a file's place here is its number in the index
 */
public record Manifest(
    Generation generation,
    Subject subject,
    long committed,
    long modelLength,
    long rows,
    long bytes,
    long trainedBytes,
    long addedBytes,
    List<Covered> files) {

  /**
   * What is indexed.
   *
   * @param table the table's id, or empty if it has none
   * @param column the field id or the physical name
   * @param columnName at the time of the build
   */
  public record Subject(String table, String column, String columnName, IndexMetric metric) {}

  /**
   * A data file whose rows have codes.
   *
   * @param deletes names the deletes that applied to the file at the build. Empty if none did
   * @param hasOutliers whether some rows have a score but could not be encoded
   */
  public record Covered(DataFile file, String deletes, boolean hasOutliers) {
    /** Whether a scan under these deletes may give rows that the index cannot propose. */
    public boolean mayMissRows(String currentDeletes) {
      return hasOutliers || !(deletes.isEmpty() || deletes.equals(currentDeletes));
    }
  }

  public Map<DataFile, Integer> numbers() {
    Map<DataFile, Integer> numbers = new HashMap<>();
    files.forEach(each -> numbers.put(each.file(), numbers.size()));
    return numbers;
  }

  public long dataBytes() {
    return files.stream().mapToLong(each -> each.file().length()).sum();
  }

  void write(DataOutput out) throws IOException {
    for (String text :
        List.of(subject.table, subject.column, subject.columnName, subject.metric.toString())) {
      out.writeUTF(text);
    }
    for (long number : new long[] {committed, modelLength, rows, bytes, trainedBytes, addedBytes}) {
      out.writeLong(number);
    }
    out.writeInt(files.size());
    for (Covered each : files) {
      out.writeUTF(each.file.path());
      out.writeLong(each.file.length());
      out.writeLong(each.file.modified());
      out.writeUTF(each.deletes);
      out.writeBoolean(each.hasOutliers);
    }
  }

  static Manifest read(Generation generation, DataInput in) throws IOException {
    return new Manifest(
        generation,
        new Subject(in.readUTF(), in.readUTF(), in.readUTF(), IndexMetric.named(in.readUTF())),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        readFiles(in));
  }

  private static List<Covered> readFiles(DataInput in) throws IOException {
    List<Covered> files = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      files.add(
          new Covered(
              new DataFile(in.readUTF(), in.readLong(), in.readLong()),
              in.readUTF(),
              in.readBoolean()));
    }
    return files;
  }
}
