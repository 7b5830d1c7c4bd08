package io.arraylane.vectorindex.build;

import io.arraylane.vectorindex.format.DataFile;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.Manifest.Covered;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a build keeps of the generation before, and what it writes. It keeps the first few segments
 * as they are, and writes one more for all other files. It needs no Spark job.
 *
 * @param base null if the build trains anew, and keeps nothing
 * @param files all that the table has, by their new numbers. Those of kept segments keep theirs
 * @param oldNumbers for each file, its number in the base if its codes there are still right, or -1
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record BuildPlan(Manifest base, int keptSegments, List<Covered> files, int[] oldNumbers) {
  /**
   * A segment is kept if it is this many times as large as all that follows it. So there are few
   * segments, a row is rewritten only a few times, and most rows are in the first segment.
   */
  private static final int SEGMENT_RATIO = 4;

  /** A table that has shrunk by this factor gets new centroids, as does one that has doubled. */
  private static final int SHRINKAGE = 4;

  static BuildPlan anew(List<Covered> files) {
    return new BuildPlan(null, 0, files, files.stream().mapToInt(file -> -1).toArray());
  }

  /** Of the table's files as they are now, none of which is yet known to have outliers. */
  static BuildPlan refresh(Manifest old, List<Covered> now) {
    Map<DataFile, Integer> numbers = old.numbers();
    boolean[] isRight = new boolean[old.files().size()];
    List<Covered> fresh = new ArrayList<>();
    for (Covered each : now) {
      Integer number = numbers.get(each.file());
      if (number != null && old.files().get(number).deletes().equals(each.deletes())) {
        isRight[number] = true;
      } else {
        fresh.add(each);
      }
    }
    int[] kept = IntStream.range(0, isRight.length).filter(number -> isRight[number]).toArray();
    long rest = bytes(now);
    if (now.isEmpty() && old.files().isEmpty()) {
      return new BuildPlan(old, old.segments().size(), now, kept);
    } else if (kept.length == 0
        || old.addedBytes() + bytes(fresh) > old.trainedBytes()
        || SHRINKAGE * rest < old.trainedBytes()) {
      return anew(now);
    }
    int segments = 0;
    int first = 0;
    for (Manifest.Segment segment : old.segments()) {
      int end = first + segment.files();
      long own = bytes(old.files().subList(first, end));
      rest -= own;
      if (!IntStream.range(first, end).allMatch(number -> isRight[number])
          || own < SEGMENT_RATIO * rest) {
        break;
      }
      segments++;
      first = end;
    }
    return new BuildPlan(
        old,
        segments,
        Stream.concat(Arrays.stream(kept).mapToObj(old.files()::get), fresh.stream()).toList(),
        IntStream.concat(Arrays.stream(kept), fresh.stream().mapToInt(file -> -1)).toArray());
  }

  /** Whether the base is as good as a new generation would be. */
  boolean changesNothing() {
    return base != null && keptSegments == base.segments().size() && keptFiles() == files.size();
  }

  List<Manifest.Segment> kept() {
    return base == null ? List.of() : base.segments().subList(0, keptSegments);
  }

  /** The segments whose codes go into the new one, as far as they are still right. */
  List<Manifest.Segment> merged() {
    return base == null ? List.of() : base.segments().subList(keptSegments, base.segments().size());
  }

  int keptFiles() {
    return kept().stream().mapToInt(Manifest.Segment::files).sum();
  }

  /** Of the data files that the new segment covers. */
  long writtenBytes() {
    return bytes(files.subList(keptFiles(), files.size()));
  }

  /** Of the data files that must be read. */
  long freshBytes() {
    return IntStream.range(0, files.size())
        .filter(file -> oldNumbers[file] < 0)
        .mapToLong(file -> files.get(file).file().length())
        .sum();
  }

  long trainedBytes() {
    return base == null ? freshBytes() : base.trainedBytes();
  }

  long addedBytes() {
    return base == null ? 0 : base.addedBytes() + freshBytes();
  }

  /** For each file of the base, its new number, or -1. */
  int[] newNumbers() {
    int[] numbers = new int[base == null ? 0 : base.files().size()];
    Arrays.fill(numbers, -1);
    IntStream.range(0, oldNumbers.length)
        .filter(file -> oldNumbers[file] >= 0)
        .forEach(file -> numbers[oldNumbers[file]] = file);
    return numbers;
  }

  private static long bytes(List<Covered> files) {
    return files.stream().mapToLong(each -> each.file().length()).sum();
  }
}
