package io.arraylane.dedup;

import static org.assertj.core.api.Assertions.assertThat;

import io.arraylane.Duplicate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Seeded points of a grid, whose distances are exact, and the rule applied to them row by row. */
final class Points {
  static final double THRESHOLD = 5;

  /** The key and the vector may be null. */
  record Point(long id, Integer key, int quality, float[] v) {
    double distanceTo(Point other) {
      return key == null || !key.equals(other.key) || v == null || other.v == null
          ? Double.NaN
          : (float) Math.hypot(v[0] - other.v[0], v[1] - other.v[1]);
    }
  }

  /** In the order of {@code quality DESC, id}. */
  final List<Point> all;

  Points(List<Point> points) {
    all =
        points.stream()
            .sorted(
                Comparator.comparingInt((Point each) -> -each.quality).thenComparingLong(Point::id))
            .toList();
  }

  /** Blobs a little wider than the threshold, a chain, copies, and rows with no score. */
  static Points random(long seed, int count, int blobs) {
    Random random = new Random(seed);
    List<Point> points = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      int kind = random.nextInt(20);
      float[] v =
          switch (kind) {
            case 0 -> random.nextBoolean() ? null : new float[] {Float.NaN, 0};
            case 1 -> id == 0 ? null : points.get(random.nextInt(id)).v;
            case 2, 3 -> new float[] {id / 4f, -100};
            default ->
                new float[] {
                  11 * random.nextInt(blobs) + random.nextInt(28) / 4f, random.nextInt(28) / 4f
                };
          };
      int key = random.nextInt(30);
      points.add(
          new Point(id, key == 0 ? null : Integer.valueOf(key < 4 ? 1 : 0), random.nextInt(3), v));
    }
    return new Points(points);
  }

  static Duplicate rule() {
    return Duplicate.distance("v", THRESHOLD).on("key");
  }

  static Duplicate orderedRule() {
    return rule().orderBy(new Column("quality").desc(), new Column("id"));
  }

  Dataset<Row> table(SparkSession spark) {
    List<Row> rows =
        all.stream()
            .map(each -> RowFactory.create(each.id, each.key, each.quality, each.v))
            .toList();
    return spark
        .createDataFrame(
            rows, StructType.fromDDL("id BIGINT, key INT, quality INT, v ARRAY<FLOAT>"))
        .repartition(3);
  }

  /** Each removed row's id, with the ids of the kept rows that tie for its nearest. */
  Map<Long, List<Long>> survivors(List<Point> corpus) {
    List<Point> kept = new ArrayList<>(corpus);
    Map<Long, List<Long>> removed = new HashMap<>();
    for (Point point : all) {
      double least =
          kept.stream().mapToDouble(point::distanceTo).filter(d -> d <= THRESHOLD).min().orElse(-1);
      if (least < 0) {
        kept.add(point);
      } else {
        removed.put(
            point.id,
            kept.stream().filter(each -> point.distanceTo(each) == least).map(Point::id).toList());
      }
    }
    return removed;
  }

  List<Long> kept(List<Point> corpus) {
    Set<Long> removed = survivors(corpus).keySet();
    return all.stream().map(Point::id).filter(id -> !removed.contains(id)).sorted().toList();
  }

  /** Each id, with the least of its component. */
  Map<Long, Long> groups() {
    Map<Long, Long> groups = new HashMap<>();
    for (Point root : all.stream().sorted(Comparator.comparingLong(Point::id)).toList()) {
      List<Point> reached = new ArrayList<>();
      if (groups.putIfAbsent(root.id, root.id) == null) {
        reached.add(root);
      }
      for (int at = 0; at < reached.size(); at++) {
        for (Point other : all) {
          if (reached.get(at).distanceTo(other) <= THRESHOLD
              && groups.putIfAbsent(other.id, root.id) == null) {
            reached.add(other);
          }
        }
      }
    }
    return groups;
  }

  static List<Long> ids(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.<Long>getAs("id")).sorted().toList();
  }

  /** From each row's id to another of its columns. It fails if an id is there twice. */
  static Map<Long, Long> byId(Dataset<Row> rows, String column) {
    return rows.collectAsList().stream()
        .collect(Collectors.toMap(row -> row.getAs("id"), row -> row.getAs(column)));
  }

  void assertSurvivors(Map<Long, Long> found, List<Point> corpus) {
    Map<Long, List<Long>> expected = survivors(corpus);
    assertThat(found.keySet()).isEqualTo(expected.keySet());
    found.forEach(
        (id, survivor) -> assertThat(survivor).as("the survivor of %d", id).isIn(expected.get(id)));
  }
}
