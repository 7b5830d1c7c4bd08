package io.arraylane.planning;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.shapes.ShapeRun;
import io.arraylane.testing.TestSpark;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import scala.collection.Seq;

/**
 * Random stacks of Spark's operators around our expressions, against a session with no extension.
 * It runs {@code -Dshapes} plans from {@code -Dseed} on, and then more for {@code -Dminutes}.
 */
public class PlanShapesTest {
  private static final int SHAPES = 20;

  @Test
  void everyShapeGivesSparksRows() throws IOException {
    SparkSession ours = TestSpark.newSession();
    SparkSession stock = TestSpark.newStockSession();
    List.of(ours, stock).forEach(PlanShapesTest::standInForPython);
    long first = Long.getLong("seed", 0);
    int shapes = Integer.getInteger("shapes", SHAPES);
    Instant end = Instant.now().plusSeconds(60 * Long.getLong("minutes", 0));
    try (ShapeRun run = new ShapeRun(ours, stock, TestSpark.newFolder().toString())) {
      for (long seed = first; seed < first + shapes || Instant.now().isBefore(end); seed++) {
        run.check(seed);
      }
      System.out.println(run);
      assertThat(run.faults()).isEmpty();
      // A generator that misses our operators would pass. A short run of other seeds may, by
      // chance.
      if (run.plans() >= (first == 0 ? SHAPES : 10 * SHAPES)) {
        assertThat(run.shareWithOurOperators()).isGreaterThan(0.33);
        assertThat(run.shareWithRows()).isGreaterThan(0.7);
      }
    }
  }

  private static void standInForPython(SparkSession session) {
    UDF1<Double, Double> half = x -> x == null ? null : x / 2;
    UDF1<Seq<?>, Double> length = list -> list == null ? -1.0 : list.size();
    session.udf().register("row_half", half, DataTypes.DoubleType);
    session.udf().register("batch_half", half, DataTypes.DoubleType);
    session.udf().register("batch_length", length, DataTypes.DoubleType);
  }
}
