package io.arraylane.shapes;

import com.google.common.base.Throwables;
import io.arraylane.testing.Plans;
import io.arraylane.testing.RowText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Runs shapes with the extension and without it. The Python suite loads this class too, so it uses
 * no test library.
 *
 * <p>Both sessions need the functions {@code row_half} and {@code batch_half} of a DOUBLE, and
 * {@code batch_length} of a list.
 */
public final class ShapeRun implements AutoCloseable {
  // Quick, and free of the optimisations that a shape is there to provoke.
  private static final Map<String, String> PLAINEST =
      Map.of(
          "spark.sql.adaptive.enabled", "false",
          "spark.sql.shuffle.partitions", "1",
          "spark.sql.codegen.wholeStage", "false",
          "spark.sql.codegen.factoryMode", "NO_CODEGEN",
          "spark.sql.unionOutputPartitioning", "false");

  private final SparkSession ours;
  private final SparkSession stock;
  private final List<String> faults = new ArrayList<>();
  private int sparksFaults;
  private int plans;
  private int plansWithOurOperators;
  private int plansWithRows;

  public ShapeRun(SparkSession ours, SparkSession stock, String folder) throws IOException {
    this.ours = ours;
    this.stock = stock;
    Tables.create(stock, ours, Path.of(folder));
  }

  public static String sql(long seed) {
    return Shape.of(seed).sql();
  }

  public void check(long seed) {
    Shape shape = Shape.of(seed);
    Outcome expected = run(stock, shape.stockSql(), PLAINEST, shape);
    Outcome found = run(ours, shape.sql(), shape.settings(), shape);
    plans++;
    plansWithOurOperators += found.ranOurOperator() ? 1 : 0;
    plansWithRows += found.rows().isEmpty() ? 0 : 1;
    if (found.agreesWith(expected)) {
      return;
    }
    // Spark has faults of its own, which it shows without us under the same settings.
    boolean isSparks = found.repeats(run(stock, shape.stockSql(), shape.settings(), shape));
    String report =
        "Seed %d, plan %d of this run, with %s%n%s%nExpected %s%nFound %s"
            .formatted(
                seed,
                plans,
                shape.settings(),
                shape.sql(),
                expected.beside(found),
                found.beside(expected));
    // At once, since a long run may be stopped.
    System.out.println((isSparks ? "As in stock Spark: " : "FAULT: ") + report);
    if (isSparks) {
      sparksFaults++;
    } else {
      faults.add(report);
    }
  }

  public List<String> faults() {
    return faults;
  }

  public int plans() {
    return plans;
  }

  /** The share of plans in which an operator of ours gave rows. */
  public double shareWithOurOperators() {
    return (double) plansWithOurOperators / plans;
  }

  public double shareWithRows() {
    return (double) plansWithRows / plans;
  }

  @Override
  public String toString() {
    return "%d plans: %d ran our operators, %d gave rows, %d met a fault of Spark's, %d differed"
        .formatted(plans, plansWithOurOperators, plansWithRows, sparksFaults, faults.size());
  }

  /** The cached tables would otherwise outlive the sessions. */
  @Override
  public void close() {
    ours.catalog().clearCache();
    stock.catalog().clearCache();
  }

  private static Outcome run(
      SparkSession session, String sql, Map<String, String> settings, Shape shape) {
    SparkSession.setActiveSession(session);
    settings.forEach(session.conf()::set);
    try {
      Dataset<Row> query = session.sql(sql);
      // Zeros of either sign are equal, so a group or a maximum may keep either.
      Stream<String> rows =
          query.collectAsList().stream().map(row -> RowText.of(row).replaceAll("-0\\.0\\b", "0.0"));
      return new Outcome(
          (shape.isOrdered() ? rows : rows.sorted()).toList(),
          null,
          Plans.metric(query, "Arraylane", "numOutputRows") > 0);
    } catch (Exception | AssertionError e) {
      return new Outcome(List.of(), e, false);
    } finally {
      settings.keySet().forEach(session.conf()::unset);
    }
  }

  private record Outcome(List<String> rows, Throwable error, boolean ranOurOperator) {
    boolean agreesWith(Outcome other) {
      return error == null && other.error == null && rows.equals(other.rows);
    }

    /** The same rows, or the same kind of error. */
    boolean repeats(Outcome other) {
      return rows.equals(other.rows) && kindOfError().equals(other.kindOfError());
    }

    private String kindOfError() {
      return error instanceof SparkThrowable known
          ? String.valueOf(known.getCondition())
          : error == null ? "none" : error.getClass().getName();
    }

    String beside(Outcome other) {
      if (error != null) {
        return Throwables.getRootCause(error).toString().lines().limit(12).toList().toString();
      }
      List<String> extra = new ArrayList<>(rows);
      other.rows.forEach(extra::remove);
      return "%d rows, among them %s".formatted(rows.size(), extra.stream().limit(3).toList());
    }
  }
}
