package io.arraylane.function;

import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Supplier;

/**
 * A value for each thread that asks, all of which go when this object does. A {@link ThreadLocal}
 * would not do for a query's scratch memory: there the thread holds the value, and Spark's threads
 * outlive its queries.
 */
public final class PerThread<T> {
  private record Owned<T>(Thread thread, T value) {}

  private final Supplier<T> create;
  private final Map<Thread, T> values = Collections.synchronizedMap(new WeakHashMap<>());

  // Nearly always just one thread asks, and this spares it the lock.
  private volatile Owned<T> latest;

  public PerThread(Supplier<T> create) {
    this.create = create;
  }

  public T get() {
    Thread thread = Thread.currentThread();
    Owned<T> owned = latest;
    if (owned == null || !owned.thread().equals(thread)) {
      owned = new Owned<>(thread, values.computeIfAbsent(thread, unused -> create.get()));
      latest = owned;
    }
    return owned.value();
  }
}
