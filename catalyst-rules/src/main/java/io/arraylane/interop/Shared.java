package io.arraylane.interop;

import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.Utils;
import scala.reflect.ClassTag;

/**
 * A value that is sent once to each executor. It travels as bytes, so that Kryo need not know its
 * class.
 */
public final class Shared<T extends Serializable> implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Broadcast<byte[]> bytes;
  private transient T value;

  public Shared(SparkContext context, T value) {
    bytes = context.broadcast(toBytes(value), ClassTag.apply(byte[].class));
  }

  /** Each task gets a copy of its own. */
  public synchronized T value() {
    if (value == null) {
      value = fromBytes(bytes.value());
    }
    return value;
  }

  /** Frees the executors' copies. A task that needs the value again fetches it again. */
  public void release() {
    bytes.unpersist();
  }

  public static byte[] toBytes(Serializable value) {
    return Utils.serialize(value);
  }

  public static <T> T fromBytes(byte[] bytes) {
    return Utils.deserialize(bytes, Shared.class.getClassLoader());
  }
}
