package io.arraylane.shim;

import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.streaming.WriteToStream;
import org.apache.spark.sql.execution.datasources.DataSource;

/** The classes of streaming, which Spark 4.1 moved to other packages. */
public final class Streams {
  private Streams() {}

  /** What a {@code StreamingRelation} reads, or nothing for any other operator. */
  public static Optional<DataSource> source(LogicalPlan node) {
    return node.nodeName().equals("StreamingRelation")
        ? Optional.of((DataSource) node.productElement(0))
        : Optional.empty();
  }

  public static boolean writesFiles(WriteToStream write) {
    return write.sink().getClass().getSimpleName().equals("FileStreamSink");
  }
}
