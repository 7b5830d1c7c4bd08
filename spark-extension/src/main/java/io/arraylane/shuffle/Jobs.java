package io.arraylane.shuffle;

import io.arraylane.interop.Rdds;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** For operators that run jobs of their own before they know their last stage. */
public final class Jobs {
  private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);
  private static final String DESCRIPTION = "spark.job.description";
  private static final int ATTEMPTS = 3;
  private static final TreeNodeTag<AtomicBoolean> FAILED = new TreeNodeTag<>("arraylane.failed");

  private Jobs() {}

  /**
   * What {@code doExecute} returns. Spark remembers a failure of that method for good, so the jobs
   * run only when the result is needed, and again at the next query if they failed. They see the
   * settings of the moment of this call. If an input changes under them, they start over.
   */
  public static RDD<InternalRow> deferred(SparkPlan operator, Supplier<RDD<InternalRow>> jobs) {
    SQLConf settings = SQLConf.get();
    AtomicBoolean failed = new AtomicBoolean();
    operator.setTagValue(FAILED, failed);
    return Rdds.deferred(
        operator.session().sparkContext(),
        InternalRow.class,
        () -> {
          failed.set(false);
          try {
            return SQLConf.withExistingConf(settings, () -> onOneVersion(jobs));
          } catch (Throwable error) {
            failed.set(true);
            throw error;
          }
        });
  }

  /** Whether the last attempt at the operator's deferred jobs failed. */
  public static boolean haveFailed(SparkPlan operator) {
    return operator.getTagValue(FAILED).exists(AtomicBoolean::get);
  }

  private static <T> T onOneVersion(Supplier<T> jobs) {
    for (int attempt = 1; ; attempt++) {
      try {
        return jobs.get();
      } catch (Exception error) {
        if (attempt == ATTEMPTS
            || ExceptionUtils.indexOfType(error, InputChangedException.class) < 0) {
          throw error;
        }
        LOG.warn("Arraylane starts over, since a lost part of its input came back with other rows");
      }
    }
  }

  /** Runs the jobs under this description in Spark's UI. */
  public static <T> T describing(SparkContext context, String description, Supplier<T> jobs) {
    String outer = context.getLocalProperty(DESCRIPTION);
    context.setJobDescription(description);
    try {
      return jobs.get();
    } finally {
      context.setJobDescription(outer);
    }
  }
}
