package io.arraylane.benchmark;

import io.arraylane.benchmark.Workload.Entry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The results, as a Markdown table and as a chart. */
final class Report {
  private static final List<String> CHARTED =
      List.of("score", "topk", "transform", "centroids", "cached");
  private static final Map<Engine, String> COLOURS =
      Map.of(Engine.ARRAYLANE, "#0b7285", Engine.SPARK, "#e8590c", Engine.DUCKDB, "#868e96");

  private final Map<Workload, Map<Entry, Double>> results = new LinkedHashMap<>();

  void add(Workload workload, Map<Entry, Double> seconds) {
    results.put(workload, seconds);
  }

  String table() {
    StringBuilder text =
        new StringBuilder(
            "| Workload | Arraylane | Peer | Its time | Ratio | Goal |\n|---|--:|---|--:|--:|---|\n");
    results.forEach(
        (workload, seconds) -> {
          Entry ours = workload.entries().get(0);
          for (Entry peer : workload.entries().subList(1, workload.entries().size())) {
            double ratio = seconds.get(peer) / peer.work() / (seconds.get(ours) / ours.work());
            String goal =
                peer.goal() == 0
                    ? ""
                    : format("%.2fx, %s", peer.goal(), ratio >= peer.goal() ? "met" : "**short**");
            text.append(
                format(
                    "| %s | %s | %s | %s | %.2fx | %s |%n",
                    workload.name(),
                    time(ours, seconds),
                    peer.engine().label,
                    time(peer, seconds),
                    ratio,
                    goal));
          }
        });
    return text.toString();
  }

  private static String time(Entry entry, Map<Entry, Double> seconds) {
    return entry.work() == 1
        ? format("%.3f s", seconds.get(entry))
        : format("%.2f M pairs/s", entry.work() / seconds.get(entry) / 1e6);
  }

  String chart() {
    List<Workload> shown =
        results.keySet().stream().filter(workload -> CHARTED.contains(workload.name())).toList();
    double longest =
        shown.stream()
            .flatMap(workload -> results.get(workload).values().stream())
            .max(Double::compare)
            .orElse(1.0);
    StringBuilder bars = new StringBuilder();
    int y = 36;
    for (Workload workload : shown) {
      bars.append(
          format("<text x='10' y='%d' font-weight='bold'>%s</text>%n", y + 13, workload.name()));
      for (Entry entry : workload.entries()) {
        double seconds = results.get(workload).get(entry);
        double width = 460 * seconds / longest;
        bars.append(
            format(
                "<rect x='90' y='%d' width='%.1f' height='16' fill='%s'/>",
                y, width, COLOURS.get(entry.engine())));
        bars.append(
            format(
                "<text x='%.1f' y='%d'>%s, %.2f s</text>%n",
                96 + width, y + 13, entry.engine().label, seconds));
        y += 19;
      }
      y += 12;
    }
    return format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='700' height='%d' font-family='sans-serif' font-size='13'>%n"
            + "<rect width='100%%' height='100%%' fill='white'/>%n<text x='10' y='20'>Seconds per query; shorter is better</text>%n%s</svg>%n",
        y, bars);
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
