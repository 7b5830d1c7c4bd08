package io.arraylane.testing;

import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Counts the bytes that tasks write to shuffle files, and read from them. */
public final class ShuffleCounter implements AutoCloseable {
  private final SparkContext context;
  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong bytesRead = new AtomicLong();
  private final SparkListener listener;

  public ShuffleCounter(SparkContext context) {
    this.context = context;
    listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            if (end.taskMetrics() != null) {
              bytes.addAndGet(end.taskMetrics().shuffleWriteMetrics().bytesWritten());
              bytesRead.addAndGet(end.taskMetrics().shuffleReadMetrics().totalBytesRead());
            }
          }
        };
    drain();
    context.addSparkListener(listener);
  }

  @Override
  public void close() {
    context.removeSparkListener(listener);
  }

  /** The bytes read since the last call. */
  public long takeRead() {
    drain();
    return bytesRead.getAndSet(0);
  }

  /** The bytes written since the last call. */
  public long take() {
    drain();
    return bytes.getAndSet(0);
  }

  private void drain() {
    try {
      context.listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }
}
