package io.arraylane.testing;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Counts the bytes that tasks write to shuffle files. */
public final class ShuffleCounter {
  private final SparkContext context;
  private final AtomicLong bytes = new AtomicLong();

  public ShuffleCounter(SparkContext context) {
    this.context = context;
    context.addSparkListener(
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            if (end.taskMetrics() != null) {
              bytes.addAndGet(end.taskMetrics().shuffleWriteMetrics().bytesWritten());
            }
          }
        });
  }

  /** The bytes since the last call. */
  public long take() throws TimeoutException {
    context.listenerBus().waitUntilEmpty();
    return bytes.getAndSet(0);
  }
}
