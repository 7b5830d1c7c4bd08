package io.arraylane.benchmark;

import static io.arraylane.benchmark.Comparison.verdict;
import static io.arraylane.benchmark.Report.format;

import io.arraylane.benchmark.Comparison.Time;
import io.arraylane.benchmark.FreshRuns.Timed;
import io.arraylane.benchmark.Python.Run;

/** k-means of the table {@code tokens}, with its goals for time and inertia. A peer runs once. */
record KMeansWorkloads(Setup setup, Python python, Report report, FreshRuns runs) {
  private static final int ITERATIONS = 20;
  private static final int FULL_ROWS = 500_000;

  void besideFaiss() {
    long clusters = clusters(1000);
    add(
        "kmeans",
        clusters,
        "Faiss",
        python.run("faiss.kmeans", folder(), clusters, ITERATIONS),
        3,
        1.02);
  }

  void besideSuperKMeans() {
    long clusters = clusters(10_000);
    Run peer = python.run("superkmeans.flat", folder(), clusters);
    add("kmeans-10000", clusters, "Flat SuperKMeans", peer, 4, 1.03);
  }

  void besideMllib() {
    long clusters = clusters(1000);
    Run peer = python.run("mllib.kmeans", folder(), clusters, ITERATIONS, setup.heap());
    add("kmeans-mllib", clusters, "MLlib", peer, 10, 1);
  }

  /** A small copy of the table gets fewer clusters. */
  private long clusters(int ofFullTable) {
    return Math.max(1, ofFullTable * python.call("tables.count", folder()).asLong() / FULL_ROWS);
  }

  private String folder() {
    return setup.embeddings().get("tokens").toString();
  }

  private void add(
      String workload, long clusters, String peer, Run theirs, double goal, double mostInertia) {
    Timed ours =
        runs.time("SELECT centroid FROM kmeans(TABLE(tokens), 'v', %d)".formatted(clusters));
    double inertia =
        python
            .call("tables.inertia", folder(), ours.rows().stream().map(Python::parse).toList())
            .asDouble();
    double share = inertia / theirs.answer();
    String note =
        format(
            "shuffle %.0f MB; inertia %.3f of the peer's (at most %s, %s)",
            ours.shuffled() / 1e6, share, mostInertia, verdict(share <= mostInertia));
    report.add(
        new Comparison(
            workload,
            new Time(ours.best(), 1),
            ours.first(),
            peer,
            new Time(theirs.seconds(), 1),
            goal,
            theirs.note().isEmpty() ? note : note + "; " + theirs.note()));
  }
}
