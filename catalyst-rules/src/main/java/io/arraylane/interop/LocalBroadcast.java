package io.arraylane.interop;

import org.apache.spark.broadcast.Broadcast;
import scala.reflect.ClassTag;

/** A value of this task, for a library that takes it only as a broadcast. It is never sent. */
public final class LocalBroadcast extends Broadcast<Object> {
  private static final long serialVersionUID = 1L;

  private final transient Object local;

  public LocalBroadcast(Object local) {
    super(-1, ClassTag.Any());
    this.local = local;
  }

  @Override
  public Object getValue() {
    return local;
  }

  @Override
  public void doUnpersist(boolean blocking) {}

  @Override
  public void doDestroy(boolean blocking) {}
}
