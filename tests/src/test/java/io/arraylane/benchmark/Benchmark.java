package io.arraylane.benchmark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import joptsimple.OptionParser;
import joptsimple.OptionSet;
import org.openjdk.jmh.Main;

/** What {@code tests/benchmark} starts. */
public final class Benchmark {
  private static final String USAGE =
      """
      usage: tests/benchmark [OPTION...] [WORKLOAD...]

        --rows N      rows of the main table (1000000, which is 3 GB)
        --heap SIZE   heap of each JVM (4g)
        --data DIR    where the tables are kept between runs
        --chart FILE  also draw the results, as SVG
        --jfr FILE    profile Arraylane's JVM

      Workloads: %s. With none, all of those run. "kernels" runs JMH.
      """;

  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    OptionParser options = new OptionParser();
    options.accepts("help");
    options.accepts("rows").withRequiredArg().defaultsTo("1000000");
    options.accepts("heap").withRequiredArg().defaultsTo("4g");
    options
        .accepts("data")
        .withRequiredArg()
        .defaultsTo(System.getProperty("java.io.tmpdir") + "/arraylane-benchmark");
    options.accepts("chart").withRequiredArg();
    options.accepts("jfr").withRequiredArg();
    OptionSet line = options.parse(arguments);
    List<Workload> all = Workloads.of(Long.parseLong((String) line.valueOf("rows")));
    List<String> names = all.stream().map(Workload::name).toList();
    List<String> chosen =
        line.nonOptionArguments().isEmpty()
            ? names
            : line.nonOptionArguments().stream().map(String::valueOf).toList();
    if (chosen.equals(List.of("kernels"))) {
      Main.main(new String[] {KernelBenchmark.class.getName()});
      return;
    } else if (line.has("help") || !names.containsAll(chosen)) {
      System.err.print(USAGE.formatted(String.join(", ", names)));
      System.exit(line.has("help") ? 0 : 2);
    }
    // The script has changed to the module's folder.
    Path caller = Path.of(System.getProperty("arraylane.caller", ""));
    if (line.has("jfr")) {
      System.setProperty("arraylane.jfr", caller.resolve((String) line.valueOf("jfr")).toString());
    }
    Path data = caller.resolve((String) line.valueOf("data"));
    Report report = new Report();
    try (Contest contest = new Contest(data.toAbsolutePath(), (String) line.valueOf("heap"))) {
      all.stream()
          .filter(workload -> chosen.contains(workload.name()))
          .forEach(workload -> report.add(workload, contest.run(workload)));
    }
    System.out.print(report.table());
    if (line.has("chart")) {
      Files.writeString(caller.resolve((String) line.valueOf("chart")), report.chart());
    }
  }
}
