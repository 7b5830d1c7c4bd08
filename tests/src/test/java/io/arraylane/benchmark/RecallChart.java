package io.arraylane.benchmark;

import static io.arraylane.benchmark.Report.format;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Measured recall against time, for Arraylane and for Faiss. */
final class RecallChart {
  record Point(double seconds, double recall) {}

  private static final int LEFT = 60;
  private static final int WIDTH = 600;
  private static final int BOTTOM = 320;
  private static final int HEIGHT = 275;
  private static final double LEAST_RECALL = 0.75;
  private static final int STEPS = 5;

  private final List<Point> ours = new ArrayList<>();
  private final List<Point> faiss = new ArrayList<>();

  void add(Point ourPoint, Point faissPoint) {
    ours.add(ourPoint);
    faiss.add(faissPoint);
  }

  String svg() {
    double longest =
        Stream.concat(ours.stream(), faiss.stream()).mapToDouble(Point::seconds).max().orElse(1);
    double limit = STEPS * Math.ceil(longest / STEPS);
    StringBuilder shapes = new StringBuilder();
    for (int step = 0; step <= STEPS; step++) {
      double recall = LEAST_RECALL + (1 - LEAST_RECALL) * step / STEPS;
      shapes.append(
          format(
              "<path d='M%d %.1fh%d' stroke='#dee2e6'/><text x='20' y='%.1f'>%.2f</text>%n",
              LEFT, y(recall), WIDTH, y(recall) + 4, recall));
      shapes.append(
          format(
              "<text x='%d' y='%d' text-anchor='middle'>%.0f s</text>%n",
              LEFT + WIDTH * step / STEPS, BOTTOM + 20, limit * step / STEPS));
    }
    draw(shapes, ours, limit, Report.OUR_COLOUR, Engine.ARRAYLANE.label, BOTTOM - 32);
    draw(shapes, faiss, limit, Report.PEER_COLOUR, "Faiss IVF, build included", BOTTOM - 12);
    return Report.svg(
        BOTTOM + 35, "Recall of each text's 10 nearest, against time; left is better", shapes);
  }

  private static void draw(
      StringBuilder shapes, List<Point> points, double limit, String colour, String label, int y) {
    StringBuilder line = new StringBuilder();
    for (Point point : points) {
      double x = LEFT + WIDTH * point.seconds / limit;
      line.append(format("%.1f,%.1f ", x, y(point.recall)));
      shapes.append(
          format("<circle cx='%.1f' cy='%.1f' r='4' fill='%s'/>%n", x, y(point.recall), colour));
    }
    shapes.append(
        format("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>%n", line, colour));
    shapes.append(
        format("<text x='480' y='%d' fill='%s' font-weight='bold'>%s</text>%n", y, colour, label));
  }

  private static double y(double recall) {
    return BOTTOM - HEIGHT * (recall - LEAST_RECALL) / (1 - LEAST_RECALL);
  }
}
