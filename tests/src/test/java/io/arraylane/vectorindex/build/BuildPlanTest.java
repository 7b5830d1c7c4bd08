package io.arraylane.vectorindex.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.vectorindex.format.DataFile;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.Manifest.Covered;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables of a billion rows, in 12,000 files of 128 MB. */
class BuildPlanTest {
  private static final long FILE_BYTES = 128 << 20;
  private static final int FILES = 12_000;

  private final List<Covered> table =
      new ArrayList<>(IntStream.range(0, FILES).mapToObj(BuildPlanTest::file).toList());
  private Manifest index = built(BuildPlan.anew(List.copyOf(table)));

  @Test
  void manyAppendsWriteLittleAndLeaveFewSegments() {
    long written = 0;
    for (int append = 0; append < 300; append++) {
      table.add(file(FILES + append));
      BuildPlan plan = refresh();
      assertThat(plan.freshBytes()).isEqualTo(FILE_BYTES);
      assertThat(plan.keptFiles()).isGreaterThanOrEqualTo(FILES);
      assertThat(index.segments()).hasSizeLessThanOrEqualTo(6);
      written += plan.writtenBytes();
    }
    assertThat(written).isLessThan(20 * 300 * FILE_BYTES);
    assertThat(refresh().changesNothing()).isTrue();
  }

  @Test
  void aDeleteRewritesTheSegmentThatHasItsCodesAndReadsOnlyItsFile() {
    table.addAll(List.of(file(FILES), file(FILES + 1)));
    refresh();
    table.set(FILES, new Covered(table.get(FILES).file(), "some", false));
    BuildPlan recent = refresh();
    assertThat(recent.writtenBytes()).isEqualTo(2 * FILE_BYTES);
    assertThat(recent.freshBytes()).isEqualTo(FILE_BYTES);
    assertThat(recent.newNumbers()).endsWith(FILES - 1, -1, FILES);

    table.remove(7);
    BuildPlan old = refresh();
    assertThat(old.base()).isNotNull();
    assertThat(old.keptSegments()).isZero();
    assertThat(old.freshBytes()).isZero();
    assertThat(old.newNumbers()).startsWith(0, 1, 2, 3, 4, 5, 6, -1, 7);
  }

  @Test
  void aTableThatHasDoubledOrLostMostRowsIsTrainedAgain() {
    IntStream.rangeClosed(FILES, 2 * FILES).forEach(number -> table.add(file(number)));
    assertThat(refresh().base()).isNull();
    table.subList(FILES / 4, table.size()).clear();
    assertThat(refresh().base()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"8192, 1600, 0, 12000", "7, 3, 500, 1100", "1, 9, 0, 0"})
  void eachKeyHasOnePart(int cells, int cellParts, int firstFile, int endFile) {
    KeyRanges keys = new KeyRanges(cells, cellParts, firstFile, endFile);
    List<Integer> all = new ArrayList<>();
    for (int part = 0; part < keys.parts(); part++) {
      for (int key = keys.start(part); key < keys.end(part); key++) {
        assertThat(keys.partOf(key)).isEqualTo(part);
        all.add(key);
      }
    }
    assertThat(all).hasSize(cells + endFile - firstFile).isSorted();
  }

  private BuildPlan refresh() {
    BuildPlan plan = BuildPlan.refresh(index, List.copyOf(table));
    index = built(plan);
    return plan;
  }

  private static Covered file(int number) {
    return new Covered(new DataFile("part-" + number, FILE_BYTES, 0), "", false);
  }

  private static Manifest built(BuildPlan plan) {
    List<Manifest.Segment> segments = new ArrayList<>(plan.kept());
    if (plan.keptFiles() < plan.files().size()) {
      segments.add(new Manifest.Segment(plan.files().size() - plan.keptFiles(), 0, Map.of()));
    }
    return new Manifest(
        null, null, 384, 0, 0, plan.trainedBytes(), plan.addedBytes(), segments, plan.files());
  }
}
