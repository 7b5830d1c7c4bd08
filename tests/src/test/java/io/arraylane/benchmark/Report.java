package io.arraylane.benchmark;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The results, as a Markdown table and as a chart. */
final class Report {
  static final String OUR_COLOUR = "#0b7285";
  static final String PEER_COLOUR = "#e8590c";
  private static final List<String> CHARTED =
      List.of("score", "topk", "transform", "centroids", "cached");
  private static final Map<String, String> COLOURS =
      Map.of(
          Engine.ARRAYLANE.label, OUR_COLOUR,
          Engine.SPARK.label, PEER_COLOUR,
          Engine.DUCKDB.label, "#868e96");

  private final List<Comparison> lines = new ArrayList<>();

  void add(Comparison line) {
    System.err.println(line);
    lines.add(line);
  }

  String table() {
    return lines.stream()
        .map(line -> line + "\n")
        .collect(Collectors.joining("", Comparison.HEADING, ""));
  }

  String chart() {
    Map<String, Map<String, Double>> shown = new LinkedHashMap<>();
    for (Comparison line : lines) {
      if (CHARTED.contains(line.workload()) && COLOURS.containsKey(line.peer())) {
        Map<String, Double> seconds =
            shown.computeIfAbsent(line.workload(), unused -> new LinkedHashMap<>());
        seconds.put(Engine.ARRAYLANE.label, line.ours().seconds());
        seconds.put(line.peer(), line.theirs().seconds());
      }
    }
    double longest =
        shown.values().stream()
            .flatMap(seconds -> seconds.values().stream())
            .max(Double::compare)
            .orElse(1.0);
    StringBuilder bars = new StringBuilder();
    int y = 36;
    for (var workload : shown.entrySet()) {
      bars.append(
          format("<text x='10' y='%d' font-weight='bold'>%s</text>%n", y + 13, workload.getKey()));
      for (var bar : workload.getValue().entrySet()) {
        double width = 460 * bar.getValue() / longest;
        bars.append(
            format(
                "<rect x='90' y='%d' width='%.1f' height='16' fill='%s'/>",
                y, width, COLOURS.get(bar.getKey())));
        bars.append(
            format(
                "<text x='%.1f' y='%d'>%s, %.2f s</text>%n",
                96 + width, y + 13, bar.getKey(), bar.getValue()));
        y += 19;
      }
      y += 12;
    }
    return svg(y, "Seconds per query; shorter is better", bars);
  }

  static String svg(int height, String title, CharSequence shapes) {
    return format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='700' height='%d' font-family='sans-serif' font-size='13'>%n"
            + "<rect width='100%%' height='100%%' fill='white'/>%n<text x='10' y='20'>%s</text>%n%s</svg>%n",
        height, title, shapes);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
