package io.arraylane.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import joptsimple.OptionParser;
import joptsimple.OptionSet;
import org.openjdk.jmh.Main;

/** What {@code tests/benchmark} starts. */
public final class Benchmark {
  private static final String USAGE =
      """
      usage: tests/benchmark [OPTION...] [WORKLOAD...]

        --rows N             rows of the main Gaussian table (1000000, which is 3 GB)
        --rounds N           warm rounds after the first run (3)
        --heap SIZE          heap of Arraylane's JVM (1g)
        --data DIR           where the tables are kept between runs
        --chart FILE         also draw the Gaussian results, as SVG
        --recall-chart FILE  also draw the results of "recalls", as SVG
        --jfr FILE           profile Arraylane's JVM; on embeddings, the last one

      "gaussian" is: %s.
      "embeddings" is: %s.
      "scans" is: %s.
      "index" is the vector index, beside Lance.
      With no workload, all of those run. "kernels" runs JMH.
      """;

  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    OptionParser options = new OptionParser();
    options.accepts("help");
    options.accepts("rows").withRequiredArg().defaultsTo("1000000");
    options.accepts("rounds").withRequiredArg().defaultsTo("3");
    options.accepts("heap").withRequiredArg().defaultsTo("1g");
    options
        .accepts("data")
        .withRequiredArg()
        .defaultsTo(System.getProperty("java.io.tmpdir") + "/arraylane-benchmark");
    options.accepts("chart").withRequiredArg();
    options.accepts("recall-chart").withRequiredArg();
    options.accepts("jfr").withRequiredArg();
    OptionSet line = options.parse(arguments);
    if (line.nonOptionArguments().equals(List.of("kernels"))) {
      Main.main(new String[] {KernelBenchmark.class.getName(), TileBenchmark.class.getName()});
      return;
    }
    Map<String, Workload> gaussian = new LinkedHashMap<>();
    Workloads.of(Long.parseLong((String) line.valueOf("rows")))
        .forEach(workload -> gaussian.put(workload.name(), workload));
    Set<String> embeddings = EmbeddingWorkloads.ALL.keySet();
    Set<String> scans = ScanWorkloads.ALL.keySet();
    List<String> chosen = new ArrayList<>();
    for (Object name :
        line.nonOptionArguments().isEmpty()
            ? List.of("gaussian", "scans", "embeddings", IndexWorkloads.NAME)
            : line.nonOptionArguments()) {
      chosen.addAll(
          Map.of("gaussian", gaussian.keySet(), "embeddings", embeddings, "scans", scans)
              .getOrDefault(name.toString(), Set.of(name.toString())));
    }
    if (line.has("help")
        || !chosen.stream()
            .allMatch(
                name ->
                    gaussian.containsKey(name)
                        || embeddings.contains(name)
                        || name.equals(IndexWorkloads.NAME)
                        || scans.contains(name))) {
      System.err.print(
          USAGE.formatted(
              String.join(", ", gaussian.keySet()),
              String.join(", ", embeddings),
              String.join(", ", scans)));
      System.exit(line.has("help") ? 0 : 2);
    }
    System.exit(run(line, chosen, gaussian) ? 0 : 1);
  }

  /** Whether every workload finished, with the right answer. */
  private static boolean run(OptionSet line, List<String> chosen, Map<String, Workload> gaussian)
      throws IOException {
    Setup setup =
        new Setup(
            path(line, "data").orElseThrow(),
            (String) line.valueOf("heap"),
            Integer.parseInt((String) line.valueOf("rounds")),
            path(line, "jfr"));
    Report report = new Report();
    RecallChart recalls = new RecallChart();
    List<String> failures = new ArrayList<>();
    try (Python python = new Python();
        Contest contest = new Contest(setup, python);
        ScanWorkloads scans = new ScanWorkloads(setup, python, report);
        EmbeddingWorkloads real = new EmbeddingWorkloads(setup, python, report, recalls)) {
      for (String name : chosen) {
        System.err.println(name);
        try {
          if (gaussian.containsKey(name)) {
            contest.run(gaussian.get(name)).forEach(report::add);
          } else if (ScanWorkloads.ALL.containsKey(name)) {
            scans.run(name);
          } else if (name.equals(IndexWorkloads.NAME)) {
            new IndexWorkloads(setup, python, report).run();
          } else {
            real.run(name);
          }
        } catch (RuntimeException | AssertionError e) {
          // The other results took minutes, and are still worth having.
          System.err.printf("%s failed: %s%n", name, e);
          failures.add(name);
        }
      }
      // Before the workers close, which fails for one that has died.
      System.out.print(report.table());
      write(path(line, "chart"), report.chart());
      write(path(line, "recall-chart"), recalls.svg());
    }
    if (!failures.isEmpty()) {
      System.out.println("Failed: " + String.join(", ", failures));
    }
    return failures.isEmpty();
  }

  private static Optional<Path> path(OptionSet line, String option) {
    // The script has changed to the module's folder.
    Path caller = Path.of(System.getProperty("arraylane.caller", ""));
    return Optional.ofNullable((String) line.valueOf(option))
        .map(name -> caller.resolve(name).toAbsolutePath());
  }

  private static void write(Optional<Path> file, String text) throws IOException {
    if (file.isPresent()) {
      Files.writeString(file.get(), text);
    }
  }
}
