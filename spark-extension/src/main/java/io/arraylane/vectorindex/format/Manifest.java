package io.arraylane.vectorindex.format;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What an index covers. It is written last, and so commits its generation.
 *
 * @param size of the vectors
 * @param committed in milliseconds since 1970
 * @param trainedBytes of the data files from which the centroids were trained
 * @param addedBytes of the data files that were indexed since
 * @param files a file's place here is its number in the index
 */
public record Manifest(
    Generation generation,
    Subject subject,
    int size,
    long committed,
    long modelLength,
    long trainedBytes,
    long addedBytes,
    List<Segment> segments,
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
   * The parts that one build wrote. They have the codes of the next so many data files.
   *
   * @param rows how many have codes
   * @param parts the length of each, by its name
   */
  public record Segment(int files, long rows, Map<String, Long> parts) {}

  /**
   * A data file whose rows have codes.
   *
   * @param deletes names the deletes that applied to the file at the build. Empty if none did
   * @param hasOutliers whether some rows have a score but could not be encoded
   */
  public record Covered(DataFile file, String deletes, boolean hasOutliers) {
    public Covered withOutliers() {
      return new Covered(file, deletes, true);
    }

    /** Whether a scan under these deletes may give rows that the index cannot propose. */
    public boolean mayMissRows(String currentDeletes) {
      return hasOutliers || !(deletes.isEmpty() || deletes.equals(currentDeletes));
    }
  }

  public Map<DataFile, Integer> numbers() {
    return numbers(files);
  }

  public static Map<DataFile, Integer> numbers(List<Covered> files) {
    Map<DataFile, Integer> numbers = new HashMap<>();
    files.forEach(each -> numbers.put(each.file(), numbers.size()));
    return numbers;
  }

  public static List<String> partsOf(List<Segment> segments) {
    return segments.stream().flatMap(segment -> segment.parts.keySet().stream()).toList();
  }

  /** The length of the model and of each part, by its name. */
  Map<String, Long> lengths() {
    Map<String, Long> lengths = new HashMap<>(Map.of(generation.model(), modelLength));
    segments.forEach(segment -> lengths.putAll(segment.parts));
    return lengths;
  }

  /** All the files that make up the index, this one too. */
  List<String> ownFiles() {
    return Stream.concat(Stream.of(generation.manifest()), lengths().keySet().stream()).toList();
  }

  /** How many have codes. */
  public long rows() {
    return segments.stream().mapToLong(Segment::rows).sum();
  }

  /** Of the model and the parts. */
  public long bytes() {
    return lengths().values().stream().mapToLong(Long::longValue).sum();
  }

  public long dataBytes() {
    return files.stream().mapToLong(each -> each.file().length()).sum();
  }

  void write(DataOutput out) throws IOException {
    for (String text :
        List.of(subject.table, subject.column, subject.columnName, subject.metric.toString())) {
      out.writeUTF(text);
    }
    out.writeInt(size);
    for (long number : new long[] {committed, modelLength, trainedBytes, addedBytes}) {
      out.writeLong(number);
    }
    out.writeInt(segments.size());
    for (Segment segment : segments) {
      out.writeInt(segment.files);
      out.writeLong(segment.rows);
      out.writeInt(segment.parts.size());
      for (Map.Entry<String, Long> part : segment.parts.entrySet()) {
        out.writeUTF(part.getKey());
        out.writeLong(part.getValue());
      }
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
        in.readInt(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        in.readLong(),
        readSegments(in),
        readFiles(in));
  }

  private static List<Segment> readSegments(DataInput in) throws IOException {
    List<Segment> segments = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      Segment segment = new Segment(in.readInt(), in.readLong(), new HashMap<>());
      for (int parts = in.readInt(); parts > 0; parts--) {
        segment.parts.put(in.readUTF(), in.readLong());
      }
      segments.add(segment);
    }
    return segments;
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
