package io.arraylane.benchmark;

import static io.arraylane.benchmark.Report.format;

import com.fasterxml.jackson.databind.JsonNode;
import io.arraylane.benchmark.Comparison.Time;
import io.arraylane.benchmark.FreshRuns.Timed;
import io.arraylane.testing.Jvm;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.QuotingUtils;

/** De-duplication through Python, and the forms of retrieval, on the real texts. */
record CallWorkloads(Setup setup, Python python, Report report, FreshRuns runs) {
  private static final double SIMILAR = 0.9;
  private static final int QUERIES = 10_000;
  private static final int JUDGED_EVERY = 100;
  private static final int K = 10;

  /** Throws unless numpy finds that the kept rows are those of the rule. */
  void deduplicate() {
    String jar = Jvm.packagedJar().toString();
    JsonNode ours =
        python.call("calls.deduplicate", folder(), SIMILAR, jar, setup.heap(), setup.rounds());
    JsonNode blas = python.call("blas.all_pairs", folder(), SIMILAR);
    report.add(
        new Comparison(
            "deduplicate-call",
            new Time(ours.get("best").asDouble(), 1),
            ours.get("first").asDouble(),
            Engine.NUMPY.label,
            new Time(blas.get("seconds").asDouble(), 1),
            4,
            format("%,d duplicates", ours.get("removed").asLong())));
  }

  /** Each form beside the plain top-k of the same queries. */
  void retrieval() {
    Path seen = setup.data().resolve("texts-seen.parquet");
    python.call("calls.write_seen", folder(), QUERIES, seen.toString());
    Timed plain = time("plain", "");
    Map<String, String> forms = new LinkedHashMap<>();
    forms.put(
        "exclude",
        ", exclude => TABLE(SELECT * FROM parquet.%s)"
            .formatted(QuotingUtils.quoteIdentifier(seen.toString())));
    forms.put("per", ", per => 'category'");
    forms.put("distinct-by", ", distinct_by => 'doc'");
    forms.forEach(
        (form, argument) -> {
          Timed ours = time(form, argument);
          report.add(
              new Comparison(
                  "retrieval-" + form,
                  new Time(ours.best(), 1),
                  ours.first(),
                  "The plain top-k",
                  new Time(plain.best(), 1),
                  0.5,
                  format("shuffle %.0f MB; %s matches", ours.shuffled() / 1e6, ours.cell(0))));
        });
  }

  /** Throws if the scores of the judged queries' matches do not add up to numpy's. */
  private Timed time(String form, String argument) {
    Timed ours =
        runs.time(
            """
            SELECT count(item), sum(score) FILTER (WHERE query %% %d = 0) FROM nearest_join(
              TABLE(SELECT id AS query, v FROM texts WHERE id < %d),
              TABLE(SELECT id AS item, id %% 7 AS category, id DIV 5 AS doc, v FROM texts),
              %d, 'cosine', vector => 'v', score => 'score'%s)
            """
                .formatted(JUDGED_EVERY, QUERIES, K, argument));
    double expected =
        python.call("calls.score_sum", folder(), QUERIES, JUDGED_EVERY, K, form).asDouble();
    if (Math.abs(Double.parseDouble(ours.cell(1)) - expected) > 1e-5 * expected) {
      throw new IllegalStateException(
          "%s: numpy's scores add up to %s, but Arraylane's to %s"
              .formatted(form, expected, ours.cell(1)));
    }
    return ours;
  }

  private String folder() {
    return setup.embeddings().get("texts").toString();
  }
}
