package io.arraylane.vectorindex;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.interop.Partitions;
import io.arraylane.interop.Rdds;
import io.arraylane.parquet.decode.ChunkPages;
import io.arraylane.parquet.decode.WantedRows;
import io.arraylane.testing.SplitRowFile;
import io.arraylane.testing.StoreFileSystem;
import io.arraylane.testing.TestSpark;
import io.arraylane.vectorindex.table.NamedTable;
import io.arraylane.vectorindex.table.SplitScan;
import io.arraylane.vectorindex.table.TableSplit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

/** Single rows of a file that has no offset index, and whose pages begin and end within rows. */
class WantedRowsTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void notedPagesLeadToTheSameRows(boolean isRemote) throws IOException {
    SparkSession spark = TestSpark.newSession();
    spark.conf().set("fs.store.impl", StoreFileSystem.class.getName());
    Path folder = SplitRowFile.write(new Random(TableModel.SEED), 600).getParent();
    NamedTable table =
        NamedTable.resolve(spark, List.of("parquet", (isRemote ? "store://" : "") + folder));
    SplitScan scan = table.scan(table.column("v"));
    RDD<Boolean> done =
        Partitions.map(
            Rdds.ofEach(spark.sparkContext(), scan.splits()),
            Boolean.class,
            (task, splits) -> List.of(check(scan, splits.next())).iterator());
    assertThat(Partitions.collect(done)).containsExactly(true);
  }

  private static boolean check(SplitScan scan, TableSplit split) {
    List<ChunkPages> pages = new ArrayList<>();
    List<InternalRow> all = copies(scan.read(split, WantedRows.allNoting(pages)));
    assertThat(all).hasSize(600);
    assertThat(pages.get(0).getPageCount()).isGreaterThan(200);
    Random random = new Random(TableModel.SEED);
    for (int count : new int[] {1, 1, 5, 5, 40, 40, 400}) {
      RoaringBitmap wanted = RoaringBitmap.bitmapOf(random.ints(count, 0, 600).toArray());
      assertThat(copies(scan.read(split, WantedRows.only(wanted, pages))))
          .isEqualTo(wanted.stream().mapToObj(all::get).toList());
      assertThat(copies(scan.read(split, WantedRows.except(wanted, pages))))
          .isEqualTo(all.stream().filter(row -> !wanted.contains((int) row.getLong(0))).toList());
    }
    return true;
  }

  private static List<InternalRow> copies(Iterator<InternalRow> rows) {
    List<InternalRow> copies = new ArrayList<>();
    rows.forEachRemaining(row -> copies.add(row.copy()));
    return copies;
  }
}
