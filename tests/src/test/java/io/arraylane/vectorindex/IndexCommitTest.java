package io.arraylane.vectorindex;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.arraylane.vectorindex.format.DataFile;
import io.arraylane.vectorindex.format.Generation;
import io.arraylane.vectorindex.format.IndexCatalog;
import io.arraylane.vectorindex.format.IndexCleanup;
import io.arraylane.vectorindex.format.IndexCommit;
import io.arraylane.vectorindex.format.IndexFolder;
import io.arraylane.vectorindex.format.IndexMetric;
import io.arraylane.vectorindex.format.Manifest;
import io.arraylane.vectorindex.format.Manifest.Covered;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Statements that overtake a build at each of its requests to the store. */
class IndexCommitTest {
  private static final Covered DELETED = new Covered(new DataFile("deleted", 1, 0), "", false);
  private static final Covered APPENDED = new Covered(new DataFile("appended", 1, 0), "", false);

  /** Just before one request, something else happens. */
  private static final class Store implements IndexFolder {
    private static final long serialVersionUID = 1L;

    final transient Map<String, byte[]> files = new HashMap<>();
    transient Runnable interruption;
    int requestsBefore = -1;

    private void request() {
      if (requestsBefore-- == 0) {
        interruption.run();
      }
    }

    @Override
    public Map<String, Long> list() {
      request();
      return files.keySet().stream()
          .collect(Collectors.toMap(name -> name, name -> (long) files.get(name).length));
    }

    @Override
    public OutputStream create(String name) {
      request();
      return new ByteArrayOutputStream() {
        @Override
        public void close() {
          files.put(name, toByteArray());
        }
      };
    }

    @Override
    public Input open(String name, long length) {
      request();
      byte[] bytes = files.get(name);
      return new Input() {
        @Override
        public void readFully(long position, byte[] target) {
          System.arraycopy(bytes, (int) position, target, 0, target.length);
        }

        @Override
        public void close() {}
      };
    }

    @Override
    public void delete(String name) {
      request();
      files.remove(name);
    }
  }

  @ParameterizedTest
  @CsvSource({"true, false", "false, true", "true, true", "false, false"})
  void twoRefreshesLeaveAWholeIndex(boolean firstDeletes, boolean secondDeletes) {
    atEachRequest(
        store -> refresh(store, secondDeletes),
        store -> {
          while (!refresh(store, firstDeletes)) {
            assertThat(store.requestsBefore).as("only a rival stops a build").isNegative();
          }
        },
        store -> {
          Manifest index = current(catalog(store));
          catalog(store).requireWhole(index);
          assertThat(index.files().contains(DELETED)).isEqualTo(!firstDeletes && !secondDeletes);
          assertThat(store.files.values().stream().anyMatch(bytes -> bytes.length == 7))
              .as("the part with the deleted file's codes is there")
              .isEqualTo(!firstDeletes && !secondDeletes);
        });
  }

  @Test
  void aDropLeavesNothingOfABuildThatItOvertakes() {
    atEachRequest(
        store ->
            assertThatCode(() -> IndexCleanup.drop("i", catalog(store))).doesNotThrowAnyException(),
        store -> refresh(store, false),
        store -> assertThat(store.files).isEmpty());
  }

  @Test
  void aBuildThatDiesAtAnyRequestLeavesAWholeIndexAndTheNextCleansUp() {
    atEachRequest(
        store -> {
          throw new AssertionError("killed");
        },
        store -> {
          Throwable death = catchThrowable(() -> refresh(store, true));
          // In the last round, the build ends before the fault's turn.
          assertThat(death == null || "killed".equals(death.getMessage())).as("%s", death).isTrue();
        },
        store -> {
          catalog(store).requireWhole(current(catalog(store)));
          assertThat(refresh(store, true)).isTrue();
          assertThat(store.files.values()).noneMatch(bytes -> bytes.length == 7);
        });
  }

  @Test
  void frequentRefreshesKeepOnlyTheGenerationsOfTheLastHour() {
    Store store = new Store();
    for (int minutesAgo = 200; minutesAgo >= 0; minutesAgo -= 25) {
      build(store, catalog(store), List.of(), List.of(APPENDED), minutesAgo);
    }
    // Those of 0, 25 and 50 minutes ago, and the one that was replaced 50 minutes ago.
    assertThat(store.files.keySet()).filteredOn(name -> name.endsWith(".manifest")).hasSize(4);
  }

  private static void atEachRequest(
      Consumer<Store> interruption, Consumer<Store> statement, Consumer<Store> check) {
    for (int request = 0; ; request++) {
      Store store = new Store();
      build(store, catalog(store), List.of(), List.of(DELETED), 0);
      store.requestsBefore = request;
      store.interruption = () -> interruption.accept(store);
      statement.accept(store);
      if (store.requestsBefore >= 0) {
        assertThat(request).isGreaterThan(8);
        return;
      }
      check.accept(store);
    }
  }

  /** It rewrites the index without a file, or else shares its segments and adds one. */
  private static boolean refresh(Store store, boolean deletes) {
    IndexCatalog catalog = catalog(store);
    if (catalog.names().isEmpty() || !(catalog.find("i") instanceof IndexCatalog.Usable usable)) {
      return false;
    }
    Manifest old = usable.manifest();
    return deletes
        ? build(store, catalog, List.of(), List.of(APPENDED), 0)
        : build(
            store,
            catalog,
            old.segments(),
            Stream.concat(old.files().stream(), Stream.of(APPENDED)).toList(),
            0);
  }

  private static boolean build(
      Store store,
      IndexCatalog base,
      List<Manifest.Segment> kept,
      List<Covered> files,
      int minutesAgo) {
    try {
      IndexCommit commit = new IndexCommit(base, "i", Optional.empty());
      Generation own = commit.generation;
      String prefix = "_index.i.%s.%s.%s.".formatted(own.sequence(), own.started(), own.random());
      int length = kept.isEmpty() && files.contains(DELETED) ? 7 : 1;
      for (String kind : List.of("part-0", "model")) {
        try (OutputStream out = store.create(prefix + kind)) {
          out.write(new byte[kind.equals("model") ? 1 : length]);
        }
      }
      List<Manifest.Segment> segments = new ArrayList<>(kept);
      segments.add(new Manifest.Segment(1, 1, Map.of(prefix + "part-0", (long) length)));
      Manifest.Subject subject = new Manifest.Subject("", "v", "v", IndexMetric.L2);
      long committed = System.currentTimeMillis() - 60_000L * minutesAgo;
      return commit.commit(new Manifest(own, subject, 2, committed, 1, 1, 0, segments, files));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Manifest current(IndexCatalog catalog) {
    return ((IndexCatalog.Usable) catalog.find("i")).manifest();
  }

  private static IndexCatalog catalog(Store store) {
    try {
      return new IndexCatalog(store);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
